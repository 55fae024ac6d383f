import nodePath from 'node:path'
import type { TestModule } from 'vitest/node'
import { metaOf } from './meta.ts'

interface Shell {
  /** A name as a regular expression that reaches Vitest unchanged. */
  pattern(name: string): string
  path(path: string): string
  set(name: string, value: string): string
  quote(word: string): string
}

const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}]/gu

const posix: Shell = {
  pattern(name) {
    const pattern = name.replace(/[\\^$.*+?()[\]{}|]|^-/g, '\\$&').replace(UNPRINTABLE, '\\W')
    // Vitest would read a name such as 10 as a number.
    return Number.isNaN(Number(pattern)) ? pattern : `(${pattern})`
  },
  path: (path) => path,
  set: (name, value) => `${name}=${posix.quote(value)}`,
  quote: (word) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`),
}

const hex = (character: string): string => `\\x${character.charCodeAt(0).toString(16)}`

const powerShell: Shell = {
  // npx hands its arguments on through cmd.exe, which reads some characters even within quotes.
  pattern(name) {
    const pattern = name.replace(/[\\^$.*+?()[\]{}|&<>%!"]|^-/g, hex).replace(UNPRINTABLE, '\\W')
    return Number.isNaN(Number(pattern)) ? pattern : pattern.replace(/[\d ]/, hex)
  },
  path: (path) => path.replaceAll('\\', '/'),
  set: (name, value) => `$env:${name}=${literal(value)};`,
  quote: (word) => (/^(--?)?[a-z][\w./:-]*$/i.test(word) ? word : literal(word)),
}

/** PowerShell takes typographic quotes for quotes too. */
const literal = (text: string): string => `'${text.replace(/['‘-‛]/g, '$&$&')}'`

/**
 * A command that runs one gate again, or its whole file, from the folder in which this run started. On Windows it is
 * for PowerShell.
 */
export function replayCommand(module: TestModule, name?: string, platform: string = process.platform): string {
  const shell = platform === 'win32' ? powerShell : posix
  const paths = platform === 'win32' ? nodePath.win32 : nodePath.posix
  const { project } = module
  const { root } = project.vitest.config
  const configFile = shell.path(paths.relative(root, project.vitest.vite.config.configFile ?? root))
  const rootFromHere = shell.path(paths.relative(process.cwd(), root))
  const words = [
    module.relativeModuleId,
    ...(rootFromHere ? ['--root', rootFromHere] : []),
    ...(/^(vite(st)?\.config\.\w+)?$/.test(configFile) ? [] : ['--config', configFile]),
    ...(project.name ? ['--project', project.name] : []),
    // Only the gate's own name, since Vitest's versions join a full name differently.
    ...(name === undefined ? [] : ['-t', shell.pattern(name)]),
  ]
  const env = Object.entries(metaOf(module).modelGatesRun?.env ?? {})
  return [
    ...env.map(([variable, value]) => shell.set(variable, value)),
    'npx vitest run',
    ...words.map((word) => shell.quote(word)),
  ].join(' ')
}
