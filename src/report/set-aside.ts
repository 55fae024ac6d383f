// Every run loads this file, since a run that is killed cannot tidy up afterwards.
import { closeSync, existsSync, openSync, readSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { REPORT_FORMAT } from './report.ts'

const FILES = ['report.json', 'summary.md', 'index.html']
export const aside = (path: string): string => `${path}.previous`

/** Renames a report that has not failed, so that it cannot be taken for that of a run which never writes its own. */
export function setAside(folder: string): boolean {
  const start = startOf(join(folder, 'report.json'))
  if (!start.includes(`"${REPORT_FORMAT}"`) || /"verdict":\s*"failed"/.test(start)) return false
  for (const name of FILES) rename(join(folder, name), aside(join(folder, name)))
  return true
}

/** After a run that had nothing to report. */
export function putBack(folder: string): void {
  if (existsSync(join(folder, 'report.json'))) return
  for (const name of FILES) rename(aside(join(folder, name)), join(folder, name))
}

export function dropAside(folder: string): void {
  for (const name of FILES) rmSync(aside(join(folder, name)), { force: true })
}

// The verdict stands near the top of a file that may have many megabytes.
function startOf(path: string): string {
  let file: number | undefined
  try {
    const bytes = Buffer.alloc(512)
    file = openSync(path, 'r')
    return bytes.toString('utf8', 0, readSync(file, bytes))
  } catch {
    return ''
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

function rename(from: string, to: string): void {
  try {
    renameSync(from, to)
  } catch {
    // Another part has moved it, or the folder is read-only, which writing the report will say.
  }
}
