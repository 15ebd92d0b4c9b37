import { domainToUnicode } from "node:url";
import { quote, type Subject, Unprovable } from "./subject.js";
import { matchesWildcard } from "./wildcard.js";

export function urlSubject(text: string): Subject {
  // URL parsers disagree about these characters, and so about the host.
  const url = /[\s\\\p{Cc}]/u.test(text) ? null : URL.parse(text);
  if (!url || !/^https?:\/\/[^/@]+(?:\/|$)/i.test(text)) {
    throw new Unprovable(`${quote(text)} is not a plain http or https URL`);
  }
  url.hostname = url.hostname.replace(/\.$/, "");
  return {
    label: `the URL ${quote(url.href)}`,
    matches: (pattern) =>
      pattern.startsWith("domain:")
        ? matchesHost(pattern.slice("domain:".length), url)
        : matchesUrl(pattern, url),
  };
}

function matchesHost(pattern: string, { hostname }: URL): boolean {
  const wanted = pattern.trim().toLowerCase();
  return matchesWildcard(wanted, hostname) || matchesWildcard(wanted, domainToUnicode(hostname));
}

/** The origin is matched apart, or `https://*.a.example/*` would cover `https://b.example/.a.example/`. */
function matchesUrl(pattern: string, url: URL): boolean {
  const [origin] = /^[^/]*\/\/[^/]*/.exec(pattern) ?? [];
  if (origin === undefined) return matchesWildcard(pattern, url.href);
  const rest = pattern.slice(origin.length) || (origin.endsWith("*") ? "*" : "/");
  return (
    matchesWildcard(origin.toLowerCase(), url.origin) &&
    matchesWildcard(rest, url.href.slice(url.origin.length))
  );
}
