// The scenarios beside this file show whole messages, but cannot reach every one. This holds the words of them all.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import jsTokens from 'js-tokens'
import { expect, test } from 'vitest'
import { ROOT } from '../../support/project.ts'
import { goldenPath } from './golden.ts'

/** Each run of three or more words in a string, up to a placeholder. The page's styles and the filler are no messages. */
function phrasesOf(source: string): string[] {
  const strings = [...jsTokens(source)].filter(({ type }) => /^StringLiteral$|Template/.test(type))
  return strings
    .flatMap(({ value }) => value.slice(1, value.endsWith('${') ? -2 : -1).split(/\n|\\n/))
    .map((text) => text.replace(/^\W+|\W+$/g, ''))
    .filter((text) => /[a-z]+,? [a-z]+,? [a-z]+/i.test(text) && !/[<{]\w*\W.*[>}]/.test(text))
}

test('every phrase of every message', async () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' }).filter(
    (path) => path.endsWith('.ts') && !/(style|filler|generated)\.ts$/.test(path),
  )
  const phrases = new Set(files.flatMap((path) => phrasesOf(readFileSync(join(ROOT, 'src', path), 'utf8'))))
  await expect(`${[...phrases].sort().join('\n')}\n`).toMatchFileSnapshot(goldenPath('wording.txt'))
})
