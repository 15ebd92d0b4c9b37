/** Ways to write one word. All are indexed and searched as the first of their group. */
const SPELLINGS = `accessibility a11y, administrator admin, analyze analyse analysing analysed, application app,
argument arg, authentication auth authn, authorization authz, behavior behaviour, catalog catalogue,
certificate cert, color colour, configuration config cfg, cpp c++, csharp c#, database db, dependency dep,
development dev, directory dir, documentation doc, environment env, evaluation eval, excel xlsx xls, fsharp f#,
function func, go golang, image img, information info, infrastructure infra, internationalization i18n,
javascript js, jpeg jpg, kubernetes k8s kube, library lib, license licence, localization l10n, markdown md,
message msg, mongodb mongo, observability o11y, package pkg, parameter param, performance perf,
postgresql postgres psql pg, powerpoint pptx ppt, production prod, python py, regex regexp, repository repo,
specification spec, statistics stats, synchronization sync, typescript ts, variable var, visualization viz,
vulnerability vuln, yaml yml, pr prs, vm vms`;

/** Initials and the words they stand for. A query that has one side also searches for the other. */
const INITIALS = `adr architecture decision, ai artificial intelligence, aws amazon web services,
cd continuous delivery, ci continuous integration, cli command line, crm customer relationship,
cro conversion rate, ddd domain driven, di dependency injection, e2e end end, gcp google cloud,
gha github actions, iac infrastructure code, llm language model, mcp model context protocol, mfa multi factor,
ml machine learning, mr merge request, nlp natural language, ocr character recognition, pr pull request,
prd product requirements, qa quality assurance, rag retrieval augmented, rca root cause,
rl reinforcement learning, rn react native, seo search engine optimization, sre site reliability,
sso single sign, stt speech text, tdd test driven, tts text speech, ui user interface, ux user experience,
vm virtual machine, wasm web assembly, xss cross site scripting`;

/** A subject, and the everyday words for the trouble that calls for it. */
const SYMPTOMS = `performance slow slower slowly slowness sluggish laggy lags faster speedup,
debug crash crashes crashing crashed broken broke failing fails hangs hanging traceback segfault troubleshoot,
security hacked insecure unsafe exploitable breached, refactor messy spaghetti tangled unreadable,
cost expensive pricey cheaper`;

export const SUBJECTS_BY_SYMPTOM = new Map(
  groups(SYMPTOMS).flatMap(([subject = "", ...symptoms]) =>
    symptoms.map((symptom) => [symptom, subject] as const),
  ),
);

export const FULL_WORDS = new Map(
  groups(SPELLINGS).flatMap(([full = "", ...others]) => others.map((other) => [other, full] as const)),
);

export const PHRASES = groups(INITIALS).map(([initials = "", ...words]) => ({ initials, words }));

function groups(table: string): string[][] {
  return table.split(/,\s/).map((group) => group.split(" "));
}
