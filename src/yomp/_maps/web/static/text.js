// Amounts and clock times, worded as the summary words them.

const numberText = (value, digits = 6) =>
  value.toLocaleString("en", { maximumSignificantDigits: digits }).replace("-", "\u2212");
const twoDigits = (number) => String(number).padStart(2, "0");

function amountText(amount, unit, digits = 6) {
  if (unit !== "s") return numberText(amount, digits) + (unit === "cost" ? "" : ` ${unit}`);
  if (amount < 119.5) return `${numberText(amount, 4)} s`;
  const [seconds, minutes] = [Math.round(amount), Math.round(amount / 60)];
  if (amount < 599.5) return `${Math.floor(seconds / 60)} min ${twoDigits(seconds % 60)} s`;
  if (minutes < 60) return `${minutes} min`;
  const hours = `${numberText(Math.floor(minutes / 60), digits)} h`;
  return minutes % 60 && minutes < 10 ** (digits - 2) * 60 ? `${hours} ${twoDigits(minutes % 60)} min` : hours;
}

function clockText(clock, seconds) {
  const since = clock ? Math.round(seconds) + clock.late : NaN;
  const quarter = clock?.quarters[Math.floor(since / 900)];
  if (!quarter) return "";
  const [hour, minute, zone, day] = quarter;
  return [`${twoDigits(hour)}:${twoDigits(minute + Math.floor((since % 900) / 60))}`, zone, day && `on ${day}`].filter(Boolean).join(" ");
}
