import { describe, it } from "vitest";
import { expectAllOrNothing } from "../support/faults.js";
import { workbench } from "./workbench.js";

describe("a transaction with every kind of step", () => {
  it("is all or nothing wherever its process is killed", () =>
    expectAllOrNothing({ fault: "kill", arrange: workbench, spawn: (bench, env) => bench.spawn(env) }));

  it.each(["ENOSPC", "EACCES"])("is all or nothing wherever it meets %s", (fault) =>
    expectAllOrNothing({ fault, arrange: workbench, call: (bench) => bench.apply() }),
  );
});
