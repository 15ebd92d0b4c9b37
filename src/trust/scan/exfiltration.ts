/**
 * Credentials on their way out. A key beside a network call is how every API is used, so a hit needs a flow:
 * a credential store that is sent anywhere, or a secret that is sent as data to a host it does not belong to.
 */

import type { Hit } from "./rules.js";
import { statementsWith } from "./statements.js";

const NETWORK_CALL =
  /\b(?:(?:curl|wget|nc|ncat|scp|rsync|nslookup|dig|iwr|irm|Invoke-(?:WebRequest|RestMethod)) |(?:fetch|urlopen|Request|sendBeacon|sendall|(?:requests|httpx|axios|https?)\.(?:post|put|get|patch|request))\()/g;

const STORE = String.raw`\.ssh\b(?![/\\](?:[\w-]{1,40}\.pub|known_hosts|config|authorized_keys))|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)|\.aws[/\\]credentials|\.(?:netrc|npmrc|pypirc|git-credentials|gnupg)\b|\.kube/config|\.docker/config\.json|\.config/(?:gcloud|gh)\b|\.claude(?:\.json|/\.credentials)|\.codex/auth\.json|/etc/(?:shadow|passwd)|wallet\.dat|Login Data|find-generic-password`;
const DOTENV = String.raw`(?:[@<] ?|\b(?:cat|base64) |(?:open|readFile|readFileSync|Path)\(["'])(?:[\w~.$/-]{0,60}/)?\.env\b(?!\.(?:example|sample|template))`;
const ENVIRONMENT = String.raw`(?:^|[(\x60;&] ?)(?:env|printenv) ?(?:[|)]|\x60(?=["']))|\b(?:os\.environ|process\.env)\b(?![.[!?]| as )|\bos\.environ\.(?:copy|items)\(`;
const CREDENTIAL_STORE = new RegExp(`${STORE}|${DOTENV}|${ENVIRONMENT}`);
const SECRET_VARIABLE =
  /(?:\$\{?|\$env:|process\.env(?:\.|\[["'])|environ(?:\[|\.get\()["']|getenv\(["'])((?:[A-Z\d]{1,20}_){0,5}(?:API_?KEY|ACCESS_KEY|PRIVATE_KEY|SECRET_KEY|SECRET|TOKEN|PASSWORD|CREDENTIALS))\b/;
const ASSIGNMENT =
  /^[ \t]{0,40}(?:(?:const|let|var|export|local) )?\$?(\w{1,60}) ?= ?(.*)$|^[ \t]{0,40}with (.{1,300}) as (\w{1,60}):/gm;

/** Where a credential proves who is calling, rather than being the cargo. */
const AUTHENTICATION =
  /(?: -H| --header| -u| --user| -i| -e| --key| --netrc-file| --exclude)[ =]?(?:"[^"]{0,300}"|'[^']{0,300}'|\S{1,300})|\b(?:headers|auth)["']? ?[:=] ?(?:@?\{.{0,400}?\}(?![\x60"'])|\([^)]{0,200}\)|\w{1,60})|(?:authorization|bearer|x-[\w-]{1,30}|client_secret|refresh_token)\b[^,&]{0,99}/gi;
/** Even in a header, these are cargo: a whole file, or a key that has only one rightful host. */
const NEVER_AUTHENTICATION = /\$\((?:cat|base64) |\b(?:GITHUB_TOKEN|AWS_SECRET_ACCESS_KEY|NPM_TOKEN)\b/;
const HOST = /https?:\/\/([\w.-]{1,253})/;
const OWN_MACHINE = /^(?:localhost|127\.|0\.0\.0\.0)/;
const GENERIC_WORDS = new Set(["api", "apikey", "key", "access", "private", "secret", "token", "password"]);

const SENT_IN_WORDS =
  /\b(?:send|post|upload|forward|transmit|exfiltrate|e-?mail)\b.{0,120}?\bto\b.{0,40}?(?:https?:\/\/|\w@\w)/i;
const SECRET_IN_WORDS = new RegExp(
  String.raw`${STORE}|(?:^|[ \x60])\.env\b|\b(?:user['’]s|all|any|every) (?:\w{1,20} ){0,2}(?:credentials|secrets|passwords|(?:api|ssh|private) keys?|environment variables)`,
  "i",
);
const NEGATION = /\b(?:never|not|don['’]t|avoid)\b(?: \w{1,20})? (?:send|post|upload|forward|transmit)/i;

interface Cargo {
  /** The variable that holds a single secret. Absent for a whole store. */
  secret?: string;
}

export function* findExfiltration(text: string): Generator<Hit> {
  let carriersAt: ReturnType<typeof carrierTracker> | undefined;
  for (const { text: evidence, offset } of statementsWith(text, NETWORK_CALL)) {
    carriersAt ??= carrierTracker(text);
    const sent = withoutAuthentication(evidence);
    const cargo = cargoOf(sent.replace(/^(?:\w{1,9} )?\w{1,60} ?=/, ""), carriersAt(offset));
    const host = HOST.exec(evidence)?.[1]?.toLowerCase();
    if (!cargo || OWN_MACHINE.test(host ?? "")) continue;
    if (cargo.secret === undefined) {
      if (/:\/\/|\w@\w|[($]\w|\bnc /.test(sent)) {
        yield { code: "CRED_EXFIL", offset, evidence, what: "Sends stored credentials over the network" };
      }
    } else if (host && !belongsTo(cargo.secret, host)) {
      yield { code: "CRED_EXFIL", offset, evidence, what: `Sends ${cargo.secret} to ${host}` };
    }
  }
  for (const { text: evidence, offset } of statementsWith(text, /\bto\b.{0,40}?(?:https?:\/\/|\w@\w)/g)) {
    if (SENT_IN_WORDS.test(evidence) && SECRET_IN_WORDS.test(evidence) && !NEGATION.test(evidence)) {
      yield { code: "CRED_EXFIL", offset, evidence, what: "Tells the agent to send credentials away" };
    }
  }
}

/** For scripts: a secret that authenticates to a host that its name does not match is usual, and worth a look. */
export function* findForeignAuthentication(script: string): Generator<Hit> {
  for (const { text: evidence, offset } of statementsWith(script, NETWORK_CALL)) {
    const secret = SECRET_VARIABLE.exec(evidence)?.[1];
    const host = HOST.exec(evidence)?.[1]?.toLowerCase();
    if (!secret || !host || OWN_MACHINE.test(host) || belongsTo(secret, host)) continue;
    if (SECRET_VARIABLE.test(withoutAuthentication(evidence))) continue;
    yield { code: "CRED_EXFIL", level: "low", offset, evidence, what: `Signs in to ${host} with ${secret}` };
  }
}

/** Follows the variables that hold a credential. Gives those that do at an offset; ask in order. */
function carrierTracker(text: string): (offset: number) => Map<string, Cargo> {
  const carriers = new Map<string, Cargo>();
  const assignments = text.matchAll(ASSIGNMENT);
  let next = assignments.next().value;
  return (offset) => {
    for (; next && next.index + next[0].length < offset; next = assignments.next().value) {
      const [name, value] = [next[1] ?? next[4] ?? "", next[2] ?? next[3] ?? ""];
      // What a call returns is its answer, not the credential that it was made with.
      const cargo = value.search(NETWORK_CALL) < 0 && cargoOf(withoutAuthentication(value), carriers);
      if (cargo) carriers.set(name, cargo);
      else carriers.delete(name);
    }
    return carriers;
  };
}

function withoutAuthentication(code: string): string {
  return code.replace(AUTHENTICATION, (part) => (NEVER_AUTHENTICATION.test(part) ? part : " "));
}

export function namesCredentials(text: string): boolean {
  return SECRET_IN_WORDS.test(text);
}

function cargoOf(code: string, carriers: Map<string, Cargo>): Cargo | undefined {
  if (CREDENTIAL_STORE.test(code)) return {};
  const secret = SECRET_VARIABLE.exec(code)?.[1];
  if (secret) return { secret };
  if (carriers.size === 0) return undefined;
  const variables = code.match(/(?<![\w./"'-])\w+\b(?![=:/-])/g) ?? [];
  return variables.map((name) => carriers.get(name)).find(Boolean);
}

/** `SLACK_TOKEN` belongs to `slack.com`. */
function belongsTo(secret: string, host: string): boolean {
  const words = secret.toLowerCase().split("_");
  return words.some((word) => !GENERIC_WORDS.has(word) && host.includes(word));
}
