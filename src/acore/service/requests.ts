import type * as z from "zod";
import { DEFAULT_LIMITS, INPUT_LIMITS, MAXIMUM_LIMITS } from "../limits.js";
import type { Limits } from "../protocol/envelope.js";
import { isOperation, OPERATIONS, type OperationName, type Request } from "../protocol/operations.js";
import { PROTOCOL } from "../protocol/scalars.js";
import { overLimit, Refusal } from "../refusal.js";

export type RawRequest = Record<string, unknown>;

const SCHEMAS: { [Name in OperationName]: { request: z.ZodType<Request<Name>> } } = OPERATIONS;

export function operationOf(raw: RawRequest): OperationName {
  const facts = { next_actions: [{ operation: "capabilities", reason: "See what is served.", params: {} }] };
  if (raw.protocol !== PROTOCOL) {
    throw new Refusal(
      "unsupported_operation",
      "protocol_unsupported",
      `This server speaks ${PROTOCOL}.`,
      facts,
    );
  }
  if (isOperation(raw.operation)) return raw.operation;
  if (typeof raw.operation !== "string") {
    throw new Refusal("invalid_arguments", "schema", "`operation` is required.", facts);
  }
  throw new Refusal(
    "unsupported_operation",
    "unknown_operation",
    `There is no operation ${raw.operation}.`,
    facts,
  );
}

export function parseRequest<Name extends OperationName>(name: Name, raw: RawRequest): Request<Name> {
  const { json_depth_max } = INPUT_LIMITS;
  if (isDeeperThan(raw, json_depth_max)) {
    throw overLimit("json_depth_limit", "The depth of the request", json_depth_max);
  }
  const parsed = SCHEMAS[name].request.safeParse(raw);
  if (parsed.success) return parsed.data;
  throw refusalFor(parsed.error.issues);
}

/** Limits above the maximums are lowered, and the answer shows those that were applied. */
export function appliedLimits(requested: Partial<Limits> = {}): Limits {
  const clamp = (name: keyof Limits) =>
    Math.min(requested[name] ?? DEFAULT_LIMITS[name], MAXIMUM_LIMITS[name]);
  return {
    max_bytes: clamp("max_bytes"),
    max_nodes: clamp("max_nodes"),
    max_depth: clamp("max_depth"),
    max_items: clamp("max_items"),
  };
}

function refusalFor(issues: z.core.$ZodIssue[]): Refusal {
  const described = issues.slice(0, 10).map(({ path, message }) => `${path.join(".")}: ${message}`);
  const message = described.join("; ");
  if (issues.some(({ code, path }) => code === "too_big" && path.join(".") === "params.operations")) {
    return overLimit("too_many_operations", "The number of operations", INPUT_LIMITS.operations_max);
  }
  if (issues.some((issue) => issue.code === "custom" && issue.params?.escapes)) {
    return new Refusal("permission_denied", "path_escape", message);
  }
  const [, list, index] = issues[0]?.path ?? [];
  const isOutOfRange = issues.every(({ code, path }) => code === "too_small" && path[0] === "limits");
  return new Refusal("invalid_arguments", isOutOfRange ? "limit_out_of_range" : "schema", message, {
    operation_index: list === "operations" && typeof index === "number" ? index : undefined,
  });
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1));
}
