import { boolean } from "../disk/shape.js";
import type { Setting } from "../settings.js";

export const ALLOW_CONFIRM_UNTRUSTED: Setting<boolean> = {
  key: "allow_confirm_untrusted",
  shape: boolean,
  default: true,
  description: "Whether an agent may activate an unreviewed skill by passing confirm_untrusted over MCP.",
};
