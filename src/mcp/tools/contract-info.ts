import { defineTool } from "../tool.js";

export const CONTRACT = "local-capability-finder";

export const getContractInfo = defineTool({
  name: "get_contract_info",
  description: "Contract version.",
  readOnly: true,
  input: {},
  run: () => ({
    contract: CONTRACT,
    version: 1,
    features: [
      "register_source",
      "search",
      "get",
      "load",
      "activation-preview",
      "activation",
      "deactivation",
      "tool-schema",
    ],
    // Version 1 fixes this text. The command here is `capfind register-source`.
    registration: "library_catalog.py register-source",
  }),
});
