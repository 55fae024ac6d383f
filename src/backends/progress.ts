/**
 * Writes progress to standard error. It stays silent for the first seconds and then prints a line now and then, so
 * that quick work says nothing and a CI log is not flooded.
 */
export function throttledProgress(prefix: string, everyMs = 5000): (text: string) => void {
  let last = performance.now()
  return (text) => {
    if (performance.now() - last < everyMs) return
    last = performance.now()
    process.stderr.write(`${prefix}: ${text}\n`)
  }
}
