import { relative } from 'node:path'
import type { TestModule } from 'vitest/node'
import { metaOf } from './meta.ts'

/** A shell command that runs one gate again, or its whole file, from the folder in which this run started. */
export function replayCommand(module: TestModule, name?: string): string {
  const { project } = module
  const { root } = project.vitest.config
  const configFile = relative(root, project.vitest.vite.config.configFile ?? root)
  const rootFromHere = relative(process.cwd(), root)
  // Only the gate's own name, since Vitest's versions join a full name differently.
  const pattern = name?.replace(/[\\^$.*+?()[\]{}|]|^-/g, '\\$&').replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\\W')
  const words = [
    module.relativeModuleId,
    ...(rootFromHere ? ['--root', rootFromHere] : []),
    ...(/^(vite(st)?\.config\.\w+)?$/.test(configFile) ? [] : ['--config', configFile]),
    ...(project.name ? ['--project', project.name] : []),
    // Vitest would read a name such as 10 as a number.
    ...(pattern === undefined ? [] : ['-t', Number.isNaN(Number(pattern)) ? pattern : `(${pattern})`]),
  ]
  const env = Object.entries(metaOf(module).modelGatesRun?.env ?? {})
  return [...env.map(([name, value]) => `${name}=${quote(value)}`), 'npx vitest run', ...words.map(quote)].join(' ')
}

function quote(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
}
