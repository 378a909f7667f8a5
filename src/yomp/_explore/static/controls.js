// The sliders, and the buttons that take an answer away.

const form = document.getElementById("explorer");
const fields = form.elements;
const PACE_STEP = 0.05;

// `changed(isDragging)` is called for each new budget or pace. It returns a function that gives them.
function makeSliders({ budgets, budget, pace: firstPace, isDriven }, changed) {
  let pace = firstPace;
  const nearestStop = (amount) => budgets.reduce((best, [, each], at) => (Math.abs(each - amount) < Math.abs(budgets[best][1] - amount) ? at : best), 0);
  function showValues() {
    fields.stop.setAttribute("aria-valuetext", (fields.budget.value = budget));
    fields.factor.value = `\u00d7 ${pace}`;
  }

  Object.assign(fields.stop, { max: budgets.length - 1, value: budgets.findIndex(([text]) => text === budget) });
  form.style.setProperty("--letters", Math.max(6, ...budgets.map(([text]) => text.length))); // a clipped number misleads
  fields.stop.addEventListener("input", () => {
    [budget] = budgets[fields.stop.value];
    showValues();
    changed(true);
  });
  fields.budget.addEventListener("change", () => {
    budget = fields.budget.value;
    showValues();
    changed(false);
  });

  fields.pace.parentNode.hidden = pace === null;
  const [least, most] = [Math.min(0.4, Math.max(Math.floor(pace / PACE_STEP), 1) * PACE_STEP), Math.max(1.6, pace)];
  Object.assign(fields.pace, { min: least.toFixed(2), max: most, step: PACE_STEP, value: pace });
  fields.pace.addEventListener("input", () => {
    pace = fields.pace.valueAsNumber;
    showValues();
    if (!isDriven) changed(true);
  });
  fields.pace.addEventListener("change", () => isDriven && changed(false)); // each pace is then a new terrain

  form.addEventListener("submit", (event) => event.preventDefault());
  showValues();
  return { values: () => ({ budget, pace }), follow: (amount) => void (document.activeElement === fields.stop || (fields.stop.value = nearestStop(amount))) };
}

// `current()` gives the question that is shown, and the name for its files. `say(text, isError)` tells the user.
function makeActions(current, say) {
  const copied = document.getElementById("copied");

  for (const suffix of ["gpx", "pdf"]) {
    let name;
    const downloads = lane(suffix, ({ file, error }) => {
      if (error) return say(error, true);
      const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name}.${suffix}` });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
      say(`Downloaded ${link.download}.`);
    });
    fields[suffix].addEventListener("click", () => {
      name = current().name;
      say(`Making ${name}.${suffix}\u2026`);
      downloads.ask(current().question);
    });
  }

  const commands = lane("command", async ({ command, error }) => {
    if (error) return say(error, true);
    Object.assign(copied, { textContent: command, hidden: false });
    try {
      await navigator.clipboard.writeText(command);
      say("Copied. Paste it into a terminal.");
    } catch {
      getSelection().selectAllChildren(copied);
      say("The browser kept yomp from the clipboard. Copy the selected command.");
    }
  });
  fields.command.addEventListener("click", () => commands.ask(current().question));

  return function forget() {
    commands.cancel();
    copied.hidden = true;
  };
}
