// A form of filters, as the parameters of a list and in words.
import {listen} from "./dom.js";

function startOfDay(date, daysLater = 0) {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.toISOString();
}

// By a field's `data-as`. Days are the reader's own, and the last one is included.
const CONVERSIONS = {
  "first-day": (date) => startOfDay(date),
  "last-day": (date) => startOfDay(date, 1),
  "least-mebibytes": (amount) => Math.ceil(amount * 2 ** 20),
  "most-mebibytes": (amount) => Math.floor(amount * 2 ** 20),
};

export const fieldsInUse = (form) =>
  [...form.elements].filter((field) => field.name && !field.disabled && field.value.trim() && field.validity.valid);

export const parametersOf = (fields) => new URLSearchParams(fields.map((field) =>
  [field.name, CONVERSIONS[field.dataset.as]?.(field.value) ?? field.value.trim()]));

export const wordsOf = (fields) => Object.fromEntries(fields.map((field) =>
  [field.ariaLabel ?? field.labels[0].firstChild.textContent.trim(), field.selectedOptions?.[0].text ?? field.value]));

export function watchFilters(form, refresh) {
  let typing;
  // The fields of a form that is being reset still have their values.
  for (const type of ["input", "change", "reset", "submit"]) {
    listen(form, type, () => {
      clearTimeout(typing);
      typing = setTimeout(refresh, type === "input" ? 200 : 0);
    });
  }
}
