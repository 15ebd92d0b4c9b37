// State files are read on the way to every search, and loading zod would take longer than the search.

/** Returns the value it was given, unknown fields included, or throws a `ShapeError`. */
export type Shape<T> = (value: unknown, at: JsonPath) => T;
export type Infer<S> = S extends Shape<infer T> ? T : never;
export type JsonPath = (string | number)[];

type Fields = Record<string, Shape<unknown>>;
type OptionalKeys<F extends Fields> = { [K in keyof F]: undefined extends Infer<F[K]> ? K : never }[keyof F];
type ObjectOf<F extends Fields> = { [K in Exclude<keyof F, OptionalKeys<F>>]: Infer<F[K]> } & {
  [K in OptionalKeys<F>]?: Infer<F[K]>;
};

export class ShapeError extends Error {
  readonly at: JsonPath;

  constructor(at: JsonPath, wanted: string) {
    super(`${at.length > 0 ? at.join(".") : "the top level"} must be ${wanted}`);
    this.at = at;
  }
}

export function matching<T>(wanted: string, fits: (value: unknown) => value is T): Shape<T> {
  return (value, at) => {
    if (!fits(value)) throw new ShapeError(at, wanted);
    return value;
  };
}

export const string = matching("a string", (value) => typeof value === "string");
export const number = matching("a number", (value) => typeof value === "number");
export const boolean = matching("true or false", (value) => typeof value === "boolean");
export const unknown: Shape<unknown> = (value) => value;

const anyArray = matching<unknown[]>("a list", Array.isArray);
const anyObject = matching(
  "an object",
  (value): value is Record<string, unknown> =>
    typeof value === "object" && value !== null && !Array.isArray(value),
);

export function oneOf<const T extends string | number>(choices: readonly T[]): Shape<T> {
  return matching(`one of ${choices.join(", ")}`, (value): value is T => choices.includes(value as T));
}

export function optional<T>(shape: Shape<T>): Shape<T | undefined> {
  return (value, at) => (value === undefined ? value : shape(value, at));
}

export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  return (value, at) => (value === null ? value : shape(value, at));
}

export function array<T>(item: Shape<T>): Shape<T[]> {
  return (value, at) => anyArray(value, at).map((element, index) => item(element, [...at, index]));
}

export function record<T>(item: Shape<T>): Shape<Record<string, T>> {
  return (value, at) => {
    for (const [key, element] of Object.entries(anyObject(value, at))) item(element, [...at, key]);
    return value as Record<string, T>;
  };
}

export function object<F extends Fields>(fields: F): Shape<ObjectOf<F>> {
  return (value, at) => {
    const found = anyObject(value, at);
    for (const [key, field] of Object.entries(fields)) field(found[key], [...at, key]);
    return value as ObjectOf<F>;
  };
}
