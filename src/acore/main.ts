#!/usr/bin/env node
import { loadPrecompiled } from "../precompiled.js";

void loadPrecompiled<typeof import("./command.js")>("acore").runCommand(process.argv.slice(2));
