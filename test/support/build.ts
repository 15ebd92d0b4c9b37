import { execFileSync } from "node:child_process";

/** Tests run the built commands, so they start from a fresh build. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
}
