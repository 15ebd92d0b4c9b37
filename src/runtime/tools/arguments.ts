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

/** Model APIs hand over arguments as JSON text. Any other text is the tool's main argument, and stays as it is. */
export function decodeInput(input: unknown): unknown {
  if (typeof input !== "string" || !input.trimStart().startsWith("{")) return input;
  try {
    return JSON.parse(input);
  } catch (error) {
    if (error instanceof SyntaxError) return input;
    throw error;
  }
}

function fieldsIn(input: unknown, mainKey: string): Record<string, unknown> {
  const decoded = decodeInput(input);
  return typeof decoded === "string" ? { [mainKey]: decoded } : Object(decoded);
}
