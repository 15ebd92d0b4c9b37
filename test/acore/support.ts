import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, onTestFinished } from "vitest";
import { Graph } from "../../src/acore/graph/graph.js";
import { inputOf } from "../../src/acore/project/inputs.js";
import { loadProject } from "../../src/acore/project/load.js";
import { SourceCache } from "../../src/acore/project/source-file.js";
import { Service } from "../../src/acore/service/service.js";
import { REPOSITORY, tempFolder, writeFiles } from "../support/sandbox.js";

export const PROTOCOL = "axiom-agent-semantic/v1";
export const ACORE_SEMANTIC = join(REPOSITORY, "dist", "acore-semantic.cjs");
export const SHOP = join(REPOSITORY, "examples", "acore-shop");
export const CATALOG = "pages/catalog.acore";
export const BASKET_BUTTON = "element:Catalog/view/0/4";

const ajv = addFormats(new Ajv({ strict: false }));
const validators = new Map();

/** Holds a response to the published schema, as a strict client would. */
export function expectValid(response) {
  const name = `${response.error ? "error" : response.operation}.response.json`;
  if (!validators.has(name)) {
    validators.set(name, ajv.compile(JSON.parse(readFileSync(join(REPOSITORY, "schemas", name), "utf8"))));
  }
  const validate = validators.get(name);
  expect(validate(response) || validate.errors).toBe(true);
  return response;
}

/** A copy of the example shop, with `files` added or replaced. */
export function shop(files = {}, options = {}) {
  const root = join(tempFolder(), "shop");
  cpSync(SHOP, root, {
    recursive: true,
    filter: (path) => !path.endsWith(".axiom") || path.includes("contracts"),
  });
  writeFiles(root, files);
  return attach(root, options);
}

/** A project of one file, given without its `module` line, or of several. */
export function project(source, options = {}) {
  const root = join(tempFolder(), "app");
  writeFiles(root, typeof source === "string" ? { "main.acore": `module demo.ui\n${source}` } : source);
  return attach(root, options);
}

export function attach(root, options = {}) {
  const service = new Service(root, options);
  onTestFinished(() => service.close());
  let workspace = service.defaultWorkspace;
  let requests = 0;
  const send = (request) =>
    expectValid(JSON.parse(JSON.stringify(service.handle({ protocol: PROTOCOL, ...request }))));
  const ask = (operation, params = {}, fields = {}) => {
    const isRead =
      !/^(capabilities|workspace|edit|change\.)/.test(operation) &&
      !(operation === "check.run" && params.candidate);
    const isAttached = operation !== "capabilities" && operation !== "workspace.open";
    return send({
      operation,
      params,
      ...(isAttached && { workspace }),
      ...(isRead && { snapshot: "latest" }),
      ...fields,
    });
  };
  const result = (...args) => succeeded(ask(...args));
  const head = () => ask("project.overview", { include: [] }).snapshot.id;
  const requestId = () => `request-${++requests}-${Math.random()}`;
  const propose = (operations, fields = {}, params = {}) =>
    ask(
      "change.propose",
      { operations, ...params },
      { base_snapshot: fields.base_snapshot ?? head(), request_id: requestId(), ...fields },
    );
  const apply = ({ id, version }, request_id = requestId(), params = {}) =>
    ask("change.apply", { candidate: id, expected_candidate_version: version, ...params }, { request_id });
  const read = (path = "main.acore") => readFileSync(join(root, path), "utf8");
  const open = (params = {}) => {
    const response = ask("workspace.open", { roots: [{ path: root }], ...params });
    workspace = response.workspace ?? workspace;
    return response;
  };
  const app = {
    root,
    service,
    send,
    ask,
    result,
    head,
    propose,
    apply,
    read,
    open,
    /** Proposes and applies, and gives the proposal. */
    edit(...operations) {
      const proposal = succeeded(propose(operations));
      expect(succeeded(apply(proposal.candidate)).receipt.outcome).toBe("applied");
      return proposal;
    },
    /** An edit from outside the service. */
    replace(path, from, to) {
      expect(read(path)).toContain(from);
      writeFileSync(join(root, path), read(path).replace(from, to));
    },
    options: (node) => result("node.edits", { nodes: [node] }).nodes[0].options,
    textOf: (node) => result("node.get", { nodes: [node], include: ["body"] }).nodes[0].body.text,
    follow: ({ error }, index = 0, fields = {}) =>
      ask(error.next_actions[index].operation, error.next_actions[index].params, fields),
    extended() {
      open({ language_profile: "acore-ui-extended" });
      return app;
    },
  };
  return app;
}

export function succeeded(response) {
  expect(response.error).toBeUndefined();
  return response.result;
}

/** `code/reason` of a refusal. */
export function refusal({ error }) {
  return error && [error.code, error.reason].filter(Boolean).join("/");
}

export function relabel(node, old_value, new_value) {
  return { kind: "set_property", node, property: "label", old_value, new_value };
}

/** Compiles texts without a disk. */
export function compile(files) {
  const read = (path) => (Object.hasOwn(files, path) ? inputOf(Buffer.from(files[path])) : "absent");
  return new Graph(loadProject("main.acore", read, new SourceCache()));
}
