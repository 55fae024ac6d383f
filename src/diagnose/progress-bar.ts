import { throttledProgress } from '../backends/progress.ts'

const WIDTH = 20

export interface ProgressBar {
  /** Gives the bar as text too, under which a long step can report its own progress. */
  show(done: number): string
  clear(): void
}

/** On a terminal it is drawn in place. A log gets a line now and then. */
export function progressBar(label: string, total: number, unit: string): ProgressBar {
  const logged = throttledProgress(label)
  // The cursor goes back, so that whatever is printed next takes the bar's place.
  const draw = (text: string): void => void process.stderr.write(`\u001b[2K${text}\r`)
  return {
    show(done) {
      const bar = `[${'#'.repeat(Math.round((WIDTH * done) / total)).padEnd(WIDTH, '.')}] ${done} of at most ${total} ${unit}`
      if (process.stderr.isTTY) draw(`${label}: ${bar}`)
      else logged(bar)
      return `${label}: ${bar}`
    },
    clear() {
      if (process.stderr.isTTY) draw('')
    },
  }
}
