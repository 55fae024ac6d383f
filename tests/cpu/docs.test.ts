// The manual's links, its word limits, and that its reference names all that the source offers.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { Command } from '../../src/cli/command.ts'
import { NAMED_TASKS, SEARCH_TASKS } from '../../src/gates/agreement/options.ts'
import { declaredBy } from '../../src/kinds/limits.ts'
import { MATCHER_NAMES, SUITE_NAMES } from '../../src/matchers/names.ts'
import { ROOT } from '../support/project.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]!)

function filesIn(folder: string, ending: RegExp): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => ending.test(name))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`)
}

const PAGES = filesIn('docs', /\.md$/)
const withoutBlocks = (text: string) => text.replace(/^( *)```[^]*?^\1```/gm, '')

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(text: string): string[] {
  const slugs = found(withoutBlocks(text), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length
    return earlier > 0 ? `${slug}-${earlier}` : slug
  })
}

/** A page's links and images within the repository, from its root. */
function linksOf(page: string, text = read(page)): { path: string; anchor?: string | undefined }[] {
  const prose = withoutBlocks(text).replace(/`[^`\n]*`/g, '')
  return found(prose, /(?:\]\(|\b(?:src|href)=")(?![a-z]+:)([^)"\s]+)/g).map((link) => {
    const [file, anchor] = link.split('#')
    return { path: file ? posix.join(posix.dirname(page), file) : page, anchor }
  })
}

function brokenLinks(page: string, text?: string): string[] {
  return linksOf(page, text)
    .filter(({ path, anchor }) => !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(read(path)).includes(anchor)))
    .map(({ path, anchor }) => `${page} links to ${path}${anchor ? `#${anchor}` : ''}`)
}

describe('links', () => {
  test('every link and anchor resolves', () => {
    expect(['README.md', ...PAGES].flatMap((page) => brokenLinks(page))).toEqual([])
  })

  test('a missing page, anchor or image is found, and code is not taken for a link', () => {
    const text = '[a](gone.md) [`b`](#gone) [c](#guides) <img src="gone.png"> `d[0](e)`\n```\nf[0](g)\n```'
    expect(brokenLinks('docs/README.md', text)).toEqual(
      ['gone.md', 'README.md#gone', 'gone.png'].map((target) => `docs/README.md links to docs/${target}`),
    )
  })

  test('the index links to every page', () => {
    const listed = ['docs/README.md', ...linksOf('docs/README.md').map(({ path }) => path)]
    expect(PAGES.filter((page) => !listed.includes(page))).toEqual([])
  })

  test('every page that the code names exists', () => {
    const files = ['src', 'python', 'scripts', 'bench'].flatMap((folder) => filesIn(folder, /\.(ts|py)$/))
    const named = files.flatMap((file) => found(read(file), /(?<![\w/])(docs\/[\w/-]+\.md)/g))
    expect(named).toContain('docs/reference/planes.md')
    expect(named.filter((page) => !PAGES.includes(page))).toEqual([])
  })
})

// As `wc -w` counts, so code and a table's bars count too.
test.each([
  ['docs/tutorial.md', 1000] as const,
  ...['docs/my-gate-is-red.md', ...filesIn('docs/guides', /\.md$/)].map((page) => [page, 600] as const),
])('%s has fewer than %i words', (page, limit) => {
  expect(read(page).trim().split(/\s+/).length).toBeLessThan(limit)
})

describe('the reference names', () => {
  const REFERENCE = filesIn('docs/reference', /\.md$/)
  const source = filesIn('src', /\.ts$/).map(read).join('\n')

  /** Those of the names that stand in no inline code of these pages. An example alone does not describe a name. */
  function missing(names: string[], pages = REFERENCE): string[] {
    expect(names).not.toEqual([])
    const code = pages.flatMap((page) => found(withoutBlocks(read(page)), /`([^`\n]+)`/g)).join(' ')
    const words = new Set(code.match(/[\w-]+/g))
    return [...new Set(names)].filter((name) => !words.has(name))
  }

  /** Values and types, following `export *`. */
  function exportsOf(path: string): string[] {
    const text = read(path)
    return [
      ...found(text, /^export (?:type )?\{([^}]*)\}/gm).flatMap((list) => found(list, /(\w+)\s*(?:,|$)/g)),
      ...found(text, /^export (?:async )?(?:function|const|class|interface|type) (\w+)/gm),
      ...found(text, /^export \* from '(.*)'/gm).flatMap((from) => exportsOf(posix.join(posix.dirname(path), from))),
    ]
  }
  const exported = ['index', 'core', 'chai', 'plugin/index'].flatMap((entry) => exportsOf(`src/${entry}.ts`))

  test('only what it has: not a made-up name, nor a part of a real one', () => {
    expect(missing(['maxError', 'maxErr', '--max-mean', 'toBeAbsent'])).toEqual(['maxErr', '--max-mean', 'toBeAbsent'])
  })

  test('every export, with the types', () => {
    expect(exported).toEqual(expect.arrayContaining([...SUITE_NAMES, 'modelGates', 'onnx', 'OnnxOptions']))
    expect(missing(exported, ['docs/reference/exports.md'])).toEqual([])
  })

  test('every option that an exported interface declares', () => {
    const options = exported
      .filter((name) => /(Options|Limits)$/.test(name))
      .flatMap((name) => found(source, new RegExp(`^export interface ${name}\\b[^{]*\\{\n([^]*?)^\\}`, 'gm')))
      .flatMap((members) => found(members, /^ +(\w+)\??:/gm))
    expect(missing(options)).toEqual([])
  })

  test('every matcher, and no other', () => {
    expect(missing(MATCHER_NAMES, ['docs/reference/matchers.md'])).toEqual([])
    const named = REFERENCE.flatMap((page) => found(read(page), /`(to[A-Z]\w+)/g))
    expect(named.filter((name) => !MATCHER_NAMES.includes(name))).toEqual([])
  })

  test('every task, with its limits and options', () => {
    const names = [...Object.values(NAMED_TASKS), ...SEARCH_TASKS].flatMap(({ kind, options = {} }) => [
      ...declaredBy(kind.criteria).map(([name]) => name),
      ...Object.keys(options),
    ])
    expect(missing([...Object.keys(NAMED_TASKS), ...names])).toEqual([])
  })

  test.each(filesIn('src/cli/commands', /\.ts$/))('the command of %s, and its flags', async (file) => {
    const { flags } = (await import(join(ROOT, file))).default as Command
    const cli = 'docs/reference/cli.md'
    const row = new RegExp(`^\\| \\[\`${posix.basename(file, '.ts')}\`\\].*`, 'm').exec(read(cli))
    expect(row, 'its row in the table of commands').not.toBeNull()
    const names = [...Object.keys(flags), 'out', 'output', 'json', 'help'].map((flag) => `--${flag}`)
    expect(missing(names, [cli, linksOf(cli, row![0])[0]!.path])).toEqual([])
  })

  test('every MODEL_GATES_ variable', () => {
    const code = [source, ...filesIn('python', /\.py$/).map(read)].join('\n')
    expect(missing(found(code, /\b(MODEL_GATES_[A-Z_]+)/g), ['docs/reference/environment.md'])).toEqual([])
  })
})
