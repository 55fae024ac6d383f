import { hash } from 'node:crypto'
import { basename, dirname, join } from 'node:path'

export const BASELINES = '__baselines__'

export function baselineFolder(testFile: string): string {
  return join(dirname(testFile), BASELINES, basename(testFile))
}

/** A name that some file system would refuse, or confuse with another, is simplified and given a hash. */
export function baselineFileName(name: string, kind: string): string {
  const isPortable = /^[a-z\d][a-z\d._-]{0,79}$/.test(name) && !/^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/.test(name)
  const words = (name.match(/[A-Za-z\d]+/g) ?? []).join('-').slice(0, 60)
  const stem = isPortable ? name : `${words}+${hash('sha256', name).slice(0, 8)}`
  return `${stem}.${kind === 'image' ? 'png' : 'json'}`
}

export function isBaselineFileName(name: string): boolean {
  return /^[^.].*\.(json|png)$/.test(name)
}
