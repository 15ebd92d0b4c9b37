import { Lexer, Parser } from "yaml";

const MAX_YAML_DEPTH = 100;

/** The YAML library builds values by recursion, and thousands of levels end the whole process. Ask this first. */
export function nestsTooDeeply(yaml: string): boolean {
  // Each level needs one of these characters, so most texts are cleared without parsing.
  if (yaml.split(/[[{:?-]/, MAX_YAML_DEPTH).length < MAX_YAML_DEPTH) return false;
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(yaml)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_YAML_DEPTH) return true;
  }
  return false;
}
