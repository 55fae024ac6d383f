import { relative } from 'node:path'
import type { TestCase, TestSuite } from 'vitest/node'
import { metaOf } from './meta.ts'

/** A shell command that runs one gate again, from the folder in which this run started. */
export function replayCommand(task: TestCase | TestSuite): string {
  const { module, project } = task
  const { root } = project.vitest.config
  const configFile = relative(root, project.vitest.vite.config.configFile ?? root)
  const rootFromHere = relative(process.cwd(), root)
  // Only the gate's own name, since Vitest's versions join a full name differently.
  const pattern = task.name.replace(/[\\^$.*+?()[\]{}|]|^-/g, '\\$&').replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\\W')
  const words = [
    module.relativeModuleId,
    ...(rootFromHere ? ['--root', rootFromHere] : []),
    ...(/^(vite(st)?\.config\.\w+)?$/.test(configFile) ? [] : ['--config', configFile]),
    ...(project.name ? ['--project', project.name] : []),
    '-t',
    // Vitest would read a name such as 10 as a number.
    Number.isNaN(Number(pattern)) ? pattern : `(${pattern})`,
  ]
  const env = Object.entries(metaOf(module).modelGatesRun?.env ?? {})
  return [...env.map(([name, value]) => `${name}=${quote(value)}`), 'npx vitest run', ...words.map(quote)].join(' ')
}

function quote(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
}
