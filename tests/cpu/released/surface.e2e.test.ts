import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, runCli } from '../../support/project.ts'
import { expectGolden, goldenPath } from './golden.ts'

test('--help', () => {
  const commands = readdirSync(join(ROOT, 'src', 'cli', 'commands')).map((file) => [file.replace('.ts', '')])
  const help = (words: string[]) => async () => (await runCli([...words, '--help'])).stdout
  return expectGolden(
    'help',
    Object.fromEntries([[], ...commands].map((words) => [['model-gates', ...words].join(' '), help(words)])),
  )
})

/** A built module's top-level statements, without comments. */
function statementsOf(path: string): string[] {
  const source = readFileSync(path, 'utf8').replace(/^ *\/\*\*[^]*?\*\/\n/gm, '')
  return source.trim().split(/\n(?=[a-z])/)
}

const targetOf = (path: string, name: string) => join(dirname(path), name.replace(/\.[jt]s$/, '.d.ts'))

/** Every declaration that a user's program can reach, wherever it is kept. */
function publicTypes(entries: string[]): string {
  const found = new Set<string>()
  const seen = new Set<string>()

  function take(path: string, statement: string): void {
    const text = statement.replace(/^export /, '').replace(/import\("\.[^"]*"\)\./g, '')
    found.add(text)
    for (const [, from, name] of statement.matchAll(/import\("(\.[^"]*)"\)\.(\w+)/g)) follow(targetOf(path, from), name)
    // Not a string, a member's name or a parameter's.
    for (const [name] of text.replace(/'[^']*'/g, '').matchAll(/(?<![.\w])[A-Za-z_]\w*\b(?!\??[:(])/g))
      follow(path, name)
  }

  function follow(path: string, name: string): void {
    // How a kind or a task works is not public. Its name, its comparisons and its options are.
    if (['Kind', 'CallTask'].includes(name) || seen.has(path + ' ' + name)) return
    seen.add(path + ' ' + name)
    for (const statement of statementsOf(path)) {
      const [, listed, from] =
        /^(?:import|export) (?:type )?(\{[^}]*\}|\* as \w+) from '(\.[^']*)'/.exec(statement) ?? []
      if (listed?.match(/\w+/g)!.includes(name)) {
        if (listed.startsWith('*'))
          for (const member of exportsOf(targetOf(path, from))) follow(targetOf(path, from), member)
        else follow(targetOf(path, from), name)
      }
      if (
        new RegExp(`^(export )?(default )?(declare )?(interface|type|const|function|class) ${name}\\b`).test(statement)
      )
        take(path, statement)
    }
  }

  function exportsOf(path: string): string[] {
    return statementsOf(path).flatMap((statement) => {
      const [, star] = /^export \* from '(.*)'/.exec(statement) ?? []
      if (star) return exportsOf(targetOf(path, star)).map((name) => (follow(targetOf(path, star), name), name))
      const [, listed, own] = /^export (?:(?:type )?\{([^}]*)\}|(?:default |declare )*\w+ (\w+))/.exec(statement) ?? []
      return own ?? listed?.match(/\w+/g)?.filter((word) => word !== 'type') ?? []
    })
  }

  const matchers = readdirSync(join(ROOT, 'dist', 'matchers')).filter((file) => /^to-.*\.d\.ts$/.test(file))
  for (const file of [...matchers.map((name) => `matchers/${name}`), ...entries]) {
    const path = join(ROOT, 'dist', file)
    for (const statement of statementsOf(path)) if (/^declare (module|global)/.test(statement)) take(path, statement)
  }
  const lists = entries.map((entry) => {
    const path = join(ROOT, 'dist', entry)
    const names = exportsOf(path).sort()
    for (const name of names) follow(path, name)
    return [`// ${entry} exports`, ...names.map((name) => `//   ${name}`)].join('\n')
  })
  const byName = (text: string) => text.replace(/^(default |declare )*\w+ /, '')
  return `${[...lists, ...[...found].sort((a, b) => (byName(a) < byName(b) ? -1 : 1))].join('\n')}\n`
}

test('the public types', async () => {
  const types = publicTypes(['index.d.ts', 'core.d.ts', 'chai.d.ts', 'plugin/index.d.ts'])
  await expect(types).toMatchFileSnapshot(goldenPath('types.txt'))
})
