// A screen evaluator for clp. It reads the request on standard input, operates
// Chromium, and prints a score and screenshots for each scenario.
//
// It acts on what a scenario puts in quotes:
//   GIVEN, WHEN   "/path" is opened; a field's label and the value beside it are
//                 filled in; any other text is clicked.
//   THEN          each text must be on the screen, or off it if the step states its absence (see steps.mjs).
// The score is the percentage of THEN's texts that pass.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { parseStep } from "./steps.mjs";

const timeoutMs = 5000;

function findBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome", "chrome"];
  const onPath = names.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name)));
  const found = process.env.CHROMIUM ?? onPath.find((file) => existsSync(file));
  if (!found) throw new Error("no Chromium is on PATH; install one, or set CHROMIUM to its path");
  return found;
}

const findField = (page, label) =>
  page.getByLabel(label, { exact: true }).or(page.getByPlaceholder(label, { exact: true }))
    .and(page.locator("textarea, select, input:not([type=checkbox], [type=radio], [type=submit], [type=button])")).first();

async function fillField(field, value) {
  if ((await field.evaluate((element) => element.tagName)) === "SELECT") await field.selectOption({ label: value });
  else await field.fill(value);
}

async function clickControl(page, name) {
  const control = ["button", "link", "checkbox", "radio", "tab", "menuitem"]
    .map((role) => page.getByRole(role, { name, exact: true })).reduce((all, one) => all.or(one));
  const text = page.getByText(name, { exact: true }).filter({ visible: true });
  await control.or(text).first().waitFor().catch(() => {
    throw new Error(`nothing named "${name}" is on the screen`);
  });
  await ((await control.count()) > 0 ? control : text).first().click();
}

async function performActions(page, base, texts) {
  const isField = async (label) => label !== undefined && (await findField(page, label).count()) > 0;
  for (let i = 0; i < texts.length; i++) {
    await page.waitForLoadState("networkidle").catch(() => {}); // a page that polls is never idle
    const [first, second] = [texts[i], texts[i + 1]];
    if (second !== undefined && (await isField(first))) await fillField(findField(page, first), texts[++i]);
    else if (await isField(second)) await fillField(findField(page, texts[++i]), first);
    else if (first.startsWith("/")) await page.goto(new URL(base).origin + first);
    else await clickControl(page, first);
  }
}

// A text counts only as whole words, so that "1 item" is not found in "11 items".
function checkVisibility(page, text, expectsAbsence) {
  const wordBoundary = (character) => (/\w/.test(character) ? "\\b" : "");
  const pattern = new RegExp(wordBoundary(text.at(0)) + text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replace(/ /g, "\\s+") + wordBoundary(text.at(-1)));
  return page.getByText(pattern).filter({ visible: true }).first()
    .waitFor({ state: expectsAbsence ? "detached" : "visible" }).then(() => true, () => false);
}

async function evaluateScenario(browser, url, scenario) {
  const page = await browser.newPage({ viewport: { width: 1024, height: 768 } });
  page.setDefaultTimeout(timeoutMs);
  const screenshots = [];
  const takeScreenshot = async (phase) => {
    screenshots.push(`${scenario.id}-${phase}.png`);
    await page.screenshot({ path: screenshots.at(-1), timeout: 30_000 });
  };
  const failures = [];
  let score = 0;
  try {
    await page.goto(url, { timeout: 60_000 });
    await takeScreenshot("before");
    let assertionCount = 0;
    for (const step of scenario.steps.map(parseStep)) {
      if (!step.isAssertion) await performActions(page, url, step.texts);
      for (const text of step.isAssertion ? step.texts : []) {
        assertionCount++;
        await page.waitForLoadState("networkidle").catch(() => {});
        if (!(await checkVisibility(page, text, step.expectsAbsence))) failures.push(`"${text}" is ${step.expectsAbsence ? "still" : "not"} on the screen`);
      }
    }
    if (assertionCount === 0) throw new Error("THEN quotes no text, so this evaluator has nothing to look for");
    score = Math.floor((100 * (assertionCount - failures.length)) / assertionCount);
  } catch (error) {
    failures.push(error.message.split("\n")[0]);
  }
  await takeScreenshot("after");
  await page.close();
  return { id: scenario.id, score, note: failures.join("; ") || "every text that THEN quotes is as expected", screenshots };
}

const request = JSON.parse(readFileSync(0, "utf8"));
const browser = await chromium.launch({
  executablePath: findBrowser(),
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
const scenarios = [];
for (const scenario of request.scenarios) scenarios.push(await evaluateScenario(browser, request.url, scenario));
await browser.close();
console.log(JSON.stringify({ scenarios }));
