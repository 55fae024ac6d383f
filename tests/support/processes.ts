import { existsSync, readFileSync } from 'node:fs'

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0)
    // Where nothing reaps orphans, a dead process keeps its id.
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
