/** Offsets into the file's text, in UTF-16 units. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface Name extends Span {
  text: string;
}

/** A bracketed list. The span includes the brackets. */
export interface Block<Item> extends Span {
  items: Item[];
}

export interface Problem extends Span {
  severity: "error" | "warning";
  code: string;
  message: string;
}

export interface ValueType {
  name: string;
  args: ValueType[];
  nullable: boolean;
}

export interface TypeSyntax extends Span, ValueType {
  args: TypeSyntax[];
}

export interface Field extends Span {
  name: Name;
  type: TypeSyntax;
  value?: Expression;
}

export interface Argument extends Span {
  name?: Name;
  value: Expression;
}

export type Literal = Span & { kind: "literal" } & (
    | { type: "String" | "Duration"; value: string }
    | { type: "Int" | "Float"; value: number }
    | { type: "Bool"; value: boolean }
    | { type: "Null"; value: null }
  );

export type Call = Span & { kind: "call"; callee: Expression; args: Block<Argument> };

export type Expression =
  | Literal
  | Call
  | (Name & { kind: "name" })
  | (Span & { kind: "member"; object: Expression; name: Name; optional: boolean })
  | (Span & { kind: "field"; name: Name })
  | (Span & { kind: "template" | "list"; items: Expression[] })
  | (Span & { kind: "record"; base?: Expression; fields: Argument[] })
  | (Span & { kind: "lambda"; params: Name[]; body: Expression })
  // A run of one precedence level is flat, so that a long sum is not a deep tree.
  | (Span & { kind: "operator"; operator: string; operands: Expression[] });

export interface Branch<Item> {
  /** Absent for `else`. */
  condition?: Expression;
  body: Block<Item>;
}

export type Statement =
  | { kind: "call"; call: Call; result?: Name; onError?: { binder: Name; body: Statement[] } }
  | { kind: "parallel"; args: Argument[]; calls: Call[]; result?: Name }
  | { kind: "let"; name: Name; value: Expression }
  | { kind: "assign"; target: Expression; value: Expression }
  | { kind: "if"; branches: Branch<Statement>[] }
  | { kind: "guard"; condition: Expression; otherwise: Statement[] }
  | { kind: "command"; verb: Name; path: [Name, ...Name[]]; args: Argument[] }
  | { kind: "cleanup"; body: Statement[] }
  | { kind: "return"; value?: Expression };

export interface Element extends Span {
  kind: "element";
  name: Name;
  args?: Block<Argument>;
  binder?: Name;
  body?: Block<Child>;
}

export interface Conditional extends Span {
  kind: "conditional";
  branches: Branch<Child>[];
}

export type Child = Element | Conditional;

interface Named extends Span {
  name: Name;
}

export interface State extends Field {
  kind: "state";
  sensitive: boolean;
}

export interface Operation extends Named {
  kind: "query" | "mutation" | "stream";
  contract: Name;
  operation: Name;
  args: Block<Argument>;
  /** The arguments of every `options` and `optimistic` clause. */
  options: Argument[];
  when?: Expression;
}

export interface WritesClause extends Span {
  scope: Name;
  fields: Name[];
}

export interface Action extends Named {
  kind: "action";
  params: Field[];
  writes: WritesClause[];
  body: Statement[];
}

export type Effect = Named & { kind: "effect" | "lifecycle"; dependencies: Expression[]; body: Statement[] };
export type StateGroup = Named & { kind: "group"; fields: State[] };
export type Derived = Named & { kind: "derived"; type?: TypeSyntax; value: Expression };
export type Form = Named & { kind: "form"; args: Argument[]; rules: Argument[] };
export type Store = Named & { kind: "store"; args: Argument[]; states: State[]; migrations: Migration[] };
export type Migration = { params: Field[]; value: Expression };
export type Model = Named & { kind: "model"; fields: Field[] };
export type Enum = Named & { kind: "enum"; cases: Name[] };
export type PureFunction = Named & {
  kind: "function";
  params: Field[];
  type?: TypeSyntax;
  body: Statement[];
};
export type Event = Named & { kind: "event"; params: Field[] };
export type Slot = Named & { kind: "slot"; tags: Name[]; bounds?: { min: number; max: number } };
export type View = Span & { kind: "view"; body: Block<Child> };
export type Styles = Span & { kind: "styles"; scope?: Name; imports: Name[] };

/** What may stand both in a file and in a page or component. */
export type SharedDeclaration = Model | Enum | PureFunction | Store | Styles;

export type Member =
  | SharedDeclaration
  | State
  | StateGroup
  | Derived
  | Operation
  | Action
  | Effect
  | Form
  | Event
  | Slot
  | View
  | (Span & { kind: "session_actions"; args: Argument[] });

export interface Owner extends Named {
  kind: "page" | "component";
  props: Field[];
  body: Block<Member>;
}

export interface Use extends Named {
  kind: "use";
  /** `contract`, `component`, `model` and so on. */
  what: string;
  from?: Name;
  audience?: Name;
  /** Set when `from` names a package and not a file. */
  exported?: Name;
}

export interface Route extends Span {
  name?: Name;
  path: Name;
  page: Name;
  /** Its `path` and `query` declarations. */
  params: Field[];
  layout?: Name;
  guard?: Expression;
  denied?: Name;
}

export type App = Named & { kind: "app"; routes: Route[]; notFound?: Name };
export type Theme = Span & { kind: "theme"; namespaces: string[] };
export type Item = Use | App | Owner | Theme | SharedDeclaration;

export interface Module {
  items: Item[];
  /** Where the `module` line ends. */
  headerEnd: number;
  /** The path of every `asset("…")`. */
  assets: Name[];
  brackets: number;
  problems: Problem[];
}

export function isOwner(item: Item): item is Owner {
  return item.kind === "page" || item.kind === "component";
}

export function encloses(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** The members of `items` that are of one kind. */
export function ofKind<T extends { kind: string }, K extends T["kind"]>(items: readonly T[], kind: K) {
  return items.filter((item): item is T & { kind: K } => item.kind === kind);
}
