import { join } from 'node:path'
import { expect } from 'vitest'

// What differs from run to run, or from machine to machine.
const UNSTEADY =
  /_(ms|s|gb|MBps)$|_million_|^(processor|machine|instruction_sets|macos|power_audit_after_run|prepare|call|loadMs|diffImage|the commit)$/

function steady(key: string, value: unknown): unknown {
  if (UNSTEADY.test(key) && value !== null && value !== undefined) return '*'
  if (typeof value !== 'number') return value
  return Number.isFinite(value) ? Number(value.toPrecision(9)) : `<${value}>`
}

const indented = (text: string) => text.replace(/^/gm, '  | ').replace(/ +$/gm, '')

/** A line for each member, in order of name, so that a new member is a new line. Messages stand as users see them. */
function dump(value: unknown, path: string): string[] {
  const isObject = typeof value === 'object' && value !== null
  if (typeof value === 'string' && /(^|\.)message$/.test(path)) return [`${path}:`, indented(value)]
  const json = JSON.stringify(value, steady)
  if (!isObject || (path !== '' && !json.includes('"message":'))) return [`${path}: ${json}`]
  const entries = Object.entries(value).filter(([, member]) => member !== undefined)
  if (!Array.isArray(value)) entries.sort(([a], [b]) => (a < b ? -1 : 1))
  return entries.flatMap(([key, member]) => dump(steady(key, member), path ? `${path}.${key}` : key))
}

export const goldenPath = (name: string) => join(import.meta.dirname, 'data', name)

/** Holds what each scenario returns or throws to a file under data/. */
export async function expectGolden(name: string, scenarios: Record<string, () => unknown>): Promise<void> {
  const blocks: string[] = []
  for (const [title, scenario] of Object.entries(scenarios)) {
    let lines: string[]
    try {
      const value = await scenario()
      lines = typeof value === 'string' ? [indented(value)] : dump(value, '')
    } catch (error: any) {
      lines = [`throws ${error.name}:`, indented(error.message)]
    }
    blocks.push([`## ${title}`, ...lines, ''].join('\n'))
  }
  await expect(blocks.join('\n')).toMatchFileSnapshot(goldenPath(`${name}.txt`))
}
