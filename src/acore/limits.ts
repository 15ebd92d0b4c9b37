const MIB = 1024 * 1024;

/** Bounds on what the service takes in, under the names that the manifest gives them. */
export const INPUT_LIMITS = {
  json_depth_max: 64,
  operations_max: 50,
  check_files_max: 64,
  check_content_max_bytes: 2 * MIB,
  snapshot_bytes_max: 256 * MIB,
  source_file_bytes_max: 2 * MIB,
  sources_bytes_max: 32 * MIB,
  source_files_max: 2000,
  import_depth_max: 256,
  nesting_max: 256,
  brackets_max: 131_072,
  brackets_total_max: 2_097_152,
};

export const REQUEST_MAX_BYTES = 4 * MIB;
export const TIMEOUT_MS = 30_000;
export const GROUP_COMPILE_BUDGET_MS = 20_000;

/** Bounds on one answer. A request may choose its own, up to the maximums. */
export const DEFAULT_LIMITS = { max_bytes: 65_536, max_nodes: 100, max_depth: 2, max_items: 50 };
export const MAXIMUM_LIMITS = { max_bytes: 4 * MIB, max_nodes: 1000, max_depth: 16, max_items: 200 };
export const DIAGNOSTICS_MAX = 200;
