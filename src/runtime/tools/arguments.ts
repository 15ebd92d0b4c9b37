/** Models wrap arguments in `input` or `arguments`, send them as JSON text, or send the main one bare. */
export function argumentsOf(input: unknown, mainKey: string): Record<string, unknown> {
  const outer = fieldsIn(input, mainKey);
  return { ...fieldsIn(outer.input ?? outer.arguments, mainKey), ...outer };
}

/** The first of `keys` that holds more than spaces. */
export function textIn(fields: Record<string, unknown>, ...keys: string[]): string | undefined {
  const texts = keys.map((key) => fields[key]).filter((value) => typeof value === "string");
  return texts.map((text) => text.trim()).find(Boolean);
}

/** The object that `text` spells in JSON, if it does. */
export function jsonObjectIn(text: string): Record<string, unknown> | undefined {
  if (!text.trimStart().startsWith("{")) return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function fieldsIn(input: unknown, mainKey: string): Record<string, unknown> {
  return typeof input === "string" ? (jsonObjectIn(input) ?? { [mainKey]: input }) : Object(input);
}
