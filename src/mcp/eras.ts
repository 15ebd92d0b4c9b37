import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  ProtocolErrorCode,
  type Server,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const MODERN_VERSION = "2026-07-28";
const UNSUPPORTED_VERSION = -32022;
const META_PREFIX = "io.modelcontextprotocol/";

/** Scripts shake hands with a version alone, or with nothing. An unknown version is answered with the latest. */
const HANDSHAKE = { protocolVersion: "", capabilities: {}, clientInfo: { name: "", version: "" } };

/**
 * The SDK keeps a connection in the era of its first message, while the contract lets each request choose.
 * So each era has a server of its own, and both answer on the one wire.
 */
export async function serveBothEras(create: () => Server, wire: Transport): Promise<void> {
  const [legacy, modern] = [branchOf(wire), branchOf(wire)];
  serveStdio(create, { transport: legacy });
  serveStdio(create, { transport: modern });
  let latest = legacy;
  wire.onmessage = (message: JSONRPCMessage) => {
    if (!("method" in message && "id" in message)) return latest.onmessage?.(message);
    latest = isModern(message) ? modern : legacy;
    const error = latest === modern && faultOfModern(message);
    if (error) void wire.send({ jsonrpc: "2.0", id: message.id, error });
    else latest.onmessage?.(withFullHandshake(message));
  };
  await wire.start();
}

function branchOf(wire: Transport): Transport {
  return { start: async () => {}, send: (message) => wire.send(message), close: () => wire.close() };
}

function isModern({ method, params }: JSONRPCRequest): boolean {
  const keys = Object.keys(params?._meta ?? {});
  return method === "server/discover" || keys.some((key) => key.startsWith(META_PREFIX));
}

function faultOfModern({ method, params }: JSONRPCRequest) {
  const meta: Record<string, unknown> = params?._meta ?? {};
  const requested = meta[`${META_PREFIX}protocolVersion`];
  if (typeof requested !== "string" || !meta[`${META_PREFIX}clientCapabilities`]) {
    const message = `_meta must hold ${META_PREFIX}protocolVersion and ${META_PREFIX}clientCapabilities.`;
    return { code: ProtocolErrorCode.InvalidParams, message };
  }
  if (requested !== MODERN_VERSION) {
    const data = { supported: [MODERN_VERSION], requested };
    return { code: UNSUPPORTED_VERSION, message: "Unsupported protocol version.", data };
  }
  if (method !== "initialize" && method !== "ping") return undefined;
  return { code: ProtocolErrorCode.MethodNotFound, message: `${MODERN_VERSION} has no ${method}.` };
}

function withFullHandshake(request: JSONRPCRequest): JSONRPCRequest {
  if (request.method !== "initialize") return request;
  const clientInfo = { ...HANDSHAKE.clientInfo, ...Object(request.params?.clientInfo) };
  return { ...request, params: { ...HANDSHAKE, ...request.params, clientInfo } };
}
