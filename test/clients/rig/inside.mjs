// The first process of a client's namespace. It offers the mock model on loopback, then runs the client.
import { execFileSync, spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [port, modelSocket, program, ...args] = process.argv.slice(2);

execFileSync("ip", ["link", "set", "lo", "up"], { env: { PATH: "/usr/sbin:/sbin:/usr/bin:/bin" } });

const relay = createServer((client) =>
  pipeline(client, connect(modelSocket), client, () => client.destroy()),
);
relay.listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});
