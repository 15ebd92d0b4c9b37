import type { ValueType } from "../language/syntax.js";

export const SCALARS = ["String", "Int", "Float", "Bool"];

/** The types that every file knows, and the two that only expressions have. */
export const BUILT_IN_TYPES = new Set([...SCALARS, "List", "Action", "Element", "Duration"]);
const DECIDABLE = new Set([...SCALARS, "List", "Null", "Record"]);

export function typeNamed(name: string, args: ValueType[] = []): ValueType {
  return { name, args, nullable: false };
}

export function formatType({ name, args, nullable }: ValueType): string {
  return `${name}${args.length > 0 ? `<${args.map(formatType).join(", ")}>` : ""}${nullable ? "?" : ""}`;
}

export function isScalar(type: ValueType | undefined): type is ValueType {
  return type !== undefined && !type.nullable && SCALARS.includes(type.name);
}

/** True only when it can be proved: contract data is untyped, and a condition may have ruled out null. */
export function isMismatch(expected: ValueType, actual: ValueType): boolean {
  if (!DECIDABLE.has(expected.name) || !DECIDABLE.has(actual.name)) return false;
  if (actual.name === "Null") return !expected.nullable;
  if (expected.name !== actual.name) return !(expected.name === "Float" && actual.name === "Int");
  const [expectedItem] = expected.args;
  const [actualItem] = actual.args;
  return expectedItem !== undefined && actualItem !== undefined && isMismatch(expectedItem, actualItem);
}
