import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { CATALOG, SHOP } from "../acore/support.js";
import { sandbox } from "../support/sandbox.js";
import { converse } from "./rig/converse.js";

const server = "acore-semantic";

/** Codex puts a line or two before a tool's result. */
const answer = (text) => JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));

it.each(["claude", "codex"])("%s makes a button show a state, from install to receipt", async (client) => {
  const { home, project, run } = sandbox();
  cpSync(SHOP, project, { recursive: true });
  const before = readFileSync(join(project, CATALOG), "utf8");
  expect(await run(["install", server, "--agent", client, "--yes"])).toMatchObject({ status: 0 });

  // Each call takes its ids from the answers that reached the model.
  const step = (tool, input) => (results) => ({ server, tool, input: input(results.map(answer)) });
  const button = ([, found]) => found.result.nodes[0].id;
  const candidate = (answers) => answers[4].result.candidate.id;
  const { results, requests } = await converse(client, {
    home,
    cwd: project,
    allow: [server],
    prompt: "Make the Basket button show basket_label.",
    script: [
      step("workspace_open", () => ({ params: { roots: [{ path: project }] } })),
      step("node_find", () => ({
        snapshot: "latest",
        params: { query: "Basket", kind: "element", limit: 5 },
      })),
      step("context_build", (answers) => ({
        snapshot: "latest",
        params: { focus: [button(answers)], purpose: "change_input" },
      })),
      step("node_edits", (answers) => ({
        snapshot: "latest",
        params: { nodes: [button(answers)], kinds: ["bind_property"] },
      })),
      step("change_propose", (answers) => {
        const { snapshot, result } = answers[3];
        const [{ kind, property, states, option_id, fingerprint }] = result.nodes[0].options;
        const edit = {
          kind,
          node: button(answers),
          property,
          old_value: "Basket",
          target: states[0],
          option: { option_id, fingerprint },
        };
        return { base_snapshot: snapshot.id, request_id: "propose-1", params: { operations: [edit] } };
      }),
      step("change_inspect", (answers) => ({ params: { candidate: candidate(answers) } })),
      step("check_run", (answers) => ({ params: { candidate: candidate(answers), checks: ["compile"] } })),
      step("change_apply", (answers) => ({
        request_id: "apply-1",
        params: { candidate: candidate(answers), expected_candidate_version: 1 },
      })),
    ],
  });

  expect(requests[0]).toContain("- acore-semantic: ");
  expect(answer(results.at(-1)).result.receipt).toMatchObject({
    outcome: "applied",
    files: [{ path: CATALOG }],
  });
  expect(readFileSync(join(project, CATALOG), "utf8")).toBe(
    before.replace('label: "Basket"', "label: basket_label"),
  );
});
