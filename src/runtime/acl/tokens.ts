import { CapfindError } from "../../errors.js";

export interface Token {
  kind: "name" | "string" | "number" | "mark" | "end";
  text: string;
  offset: number;
}

const MAX_BYTES = 1024 * 1024;
const MAX_TOKEN_LENGTH = 256 * 1024;

const TOKEN = new RegExp(
  [
    /\s+|(?:#|\/\/).*/,
    /(?<name>[\p{L}_][\p{L}\d_]*)/u,
    /(?<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/,
    /(?<number>-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)/,
    /(?<mark>[=:,{}()[\]])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "uy",
);
const KINDS = ["name", "string", "number", "mark"] as const;

/** The tokens of an ACL document, read on demand. Errors give a position but never a value, which may be a key. */
export class Tokens {
  readonly #text: string;
  readonly #path: string;
  #next: Token;

  constructor(text: string, path: string) {
    this.#text = text.replace(/\r\n?/g, "\n");
    this.#path = path;
    if (Buffer.byteLength(text) > MAX_BYTES) this.fail("the document is larger than 1 MiB", 0);
    this.#next = this.#read(0);
  }

  get next(): Token {
    return this.#next;
  }

  take(): Token {
    const token = this.#next;
    this.#next = this.#read(token.offset + token.text.length);
    return token;
  }

  /** Takes the next token if it is this punctuation mark. */
  skip(mark: string): boolean {
    if (this.#next.text !== mark) return false;
    this.take();
    return true;
  }

  lineAt(offset: number): number {
    return this.#text.slice(0, offset).split("\n").length;
  }

  fail(problem: string, offset = this.#next.offset): never {
    const column = offset - this.#text.slice(0, offset).lastIndexOf("\n");
    throw new CapfindError(
      "INVALID_ACL",
      `${this.#path}:${this.lineAt(offset)}:${column}: ${problem}.`,
      'Write each setting as name = value, such as skill_dirs = ["./skills"].',
    );
  }

  #read(start: number): Token {
    for (let offset = start; offset < this.#text.length; offset = TOKEN.lastIndex) {
      TOKEN.lastIndex = offset;
      const match = TOKEN.exec(this.#text) ?? this.fail(describeStray(this.#text.charAt(offset)), offset);
      const kind = KINDS.find((each) => match.groups?.[each] !== undefined);
      if (match[0].length > MAX_TOKEN_LENGTH) this.fail("this token is longer than 256 KiB", offset);
      if (kind) return { kind, text: match[0], offset };
    }
    return { kind: "end", text: "", offset: this.#text.length };
  }
}

function describeStray(char: string): string {
  if (/["']/.test(char)) return "this string is not closed on its line";
  if (/[‘’“”]/.test(char)) return "strings take straight quotes, not curly ones";
  return "this character is not part of ACL outside quotes";
}
