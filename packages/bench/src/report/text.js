import { amount, ratioOf } from "../harness/targets.js";

/** A figure's cells: its name and median and, for a timing, its p99 and ratio to the row's first. */
function cellsOf({ figures }, figure) {
  const { name, value, p99, unit } = figure;
  const timing = p99 === undefined ? ["", ""] : [amount(p99, unit), ratioOf(figure, figures[0])];
  return [name, amount(value, unit), ...timing];
}

/** One row's result, for the terminal. */
export function formatRow(row) {
  const figures = row.figures.map((figure) => {
    const [name, median, p99, ratio] = cellsOf(row, figure);
    const tail = p99 && `   p99 ${p99.padStart(10)}${ratio.padStart(10)}   n=${figure.count}`;
    return `  ${name.padEnd(34)}${median.padStart(12)}${tail}`;
  });
  const targets = row.targets.map(
    ({ claim, measured, met }) => `  ${met ? "met   " : "MISSED"} ${claim} (${measured})`,
  );
  return [...figures, ...targets].join("\n");
}
