export { CapfindError, type Diagnostic } from "./errors.js";
