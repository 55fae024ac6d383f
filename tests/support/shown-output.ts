// Int8 figures differ between processors, and the width of a column follows its figures.
const shapeOf = (line: string) =>
  line
    .replace(/\d[\d,]*(\.\d+)?(e-\d+)?/g, '#')
    .replace(/\s+/g, ' ')
    .trim()

/** The lines of a page's output block that a program did not print, in that order. `…` ends a line that the page cuts. */
export function missingLines(shown: string, printed: string): string[] {
  let rest = shapeOf(printed)
  return shown.split('\n').filter((line) => {
    const shape = shapeOf(line.replace(/…\s*$/, ''))
    const at = rest.indexOf(shape)
    if (at >= 0) rest = rest.slice(at + shape.length)
    return at < 0
  })
}
