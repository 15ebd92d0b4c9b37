import type { CommandEntry } from "../cli.js";

export const INSTALL_COMMANDS: CommandEntry[] = [
  {
    name: "install",
    summary: "Scan and install skills from a folder, git, a URL or an archive",
    load: () => import("../commands/install.js"),
  },
  {
    name: "restore",
    summary: "Reproduce exactly the skills that a lock records",
    load: () => import("../commands/restore.js"),
  },
  {
    name: "verify",
    summary: "Report installed skills that differ from the lock",
    load: () => import("../commands/verify.js"),
  },
  {
    name: "outdated",
    summary: "List installed skills whose source has changed",
    load: () => import("../commands/outdated.js"),
  },
  {
    name: "update",
    summary: "Update installed skills, stopping at local edits",
    load: () => import("../commands/update.js"),
  },
  {
    name: "uninstall",
    summary: "Remove installed skills, in a way that can be undone",
    load: () => import("../commands/uninstall.js"),
  },
  { name: "new", summary: "Start a new skill", load: () => import("../commands/new.js") },
];
