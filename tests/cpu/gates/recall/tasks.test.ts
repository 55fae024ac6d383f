import { describe, expect, test } from 'vitest'
import { runLongContextRecall } from '../../../../src/core.ts'
import { tokenizeLong } from '../../../../src/gates/recall/tasks/counted-text.ts'
import { splitSentences } from '../../../../src/gates/recall/tasks/filler.ts'
import { isRightAnswer } from '../../../../src/gates/recall/tasks/score.ts'
import { check, copyValues, countTokens, scripted, TOKENIZERS, VALUE } from './scripted.ts'

const TASKS = ['needle', 'rivals', 'multi-value', 'chain', 'update', 'paraphrase']

describe('prompts', () => {
  const pairs = [
    ...Object.keys(TOKENIZERS).map((name) => [name, 'en']),
    ...['bytes', 'pieces', 'prefixed'].map((name) => [name, 'zh']),
  ]

  test.each(pairs)('have exactly the tokens asked for: %s, %s', async (name, language) => {
    const tokenizer = TOKENIZERS[name]
    for (const task of TASKS) {
      const backend = scripted(copyValues, tokenizer)
      await runLongContextRecall({ backend, task, language, lengths: [601, 2003], depths: [0, 0.5, 1] })
      const counts = backend.prompts.map((prompt) => tokenizer.tokenize(prompt).length)
      expect(counts, task).toEqual([512, 512, 512, 512, 601, 601, 601, 2003, 2003, 2003])
    }
  })

  test.each(Object.keys(TOKENIZERS))('are exact when they are built in many blocks: %s', async (name) => {
    const tokenizer = TOKENIZERS[name]
    const backend = scripted(copyValues, tokenizer)
    await runLongContextRecall({ backend, lengths: [50_001], depths: [0.3] })
    expect(tokenizer.tokenize(backend.prompts.at(-1))).toHaveLength(50_001)
  })

  test('a long text tokenises in blocks as it does whole', async () => {
    const text = 'Some words, 一些字 and 🙂.\n\n'.repeat(12_000)
    for (const tokenizer of Object.values(TOKENIZERS)) {
      expect((await tokenizeLong(tokenizer, text)).join()).toBe(tokenizer.tokenize(text).join())
    }
  })

  test('hold the needle at its depth, and some across a chunk boundary', async () => {
    const backend = scripted()
    const { systems } = await runLongContextRecall({ backend, lengths: [9000] })
    for (const [index, row] of systems.dense_full_kv.entries()) {
      const prompt = backend.prompts.at(index - 5)
      const before = countTokens(prompt.slice(0, prompt.indexOf('The access code for')))
      expect(row.needle_token).toBe(before)
      expect(Math.abs(before / 9000 - row.depth)).toBeLessThan(0.03)
    }
    expect(systems.dense_full_kv.map((row) => row.needle_crosses_chunks)).toEqual([false, true, false, true, false])
  })

  test('are the same for a seed, with a new value in each trial', async () => {
    const run = async (seed) => {
      const backend = scripted()
      const result = await runLongContextRecall({ backend, lengths: [600, 700], trials: 3, seed })
      return { prompts: backend.prompts, values: result.systems.dense_full_kv.map((row) => row.expected), result }
    }
    const [first, again, other] = [await run(7), await run(7), await run(8)]
    expect(again.prompts).toEqual(first.prompts)
    expect(first.result.seed).toBe(7)
    expect(new Set([...first.values, ...other.values]).size).toBe(60)
    for (const value of first.values) expect(value).toMatch(/^CURVE-[2-9A-Z]{4}-[2-9A-Z]{4}$/)
  })

  test("take the user's filler and wording", async () => {
    const backend = scripted((prompt) => /pin (\w+)/.exec(prompt)?.[1] ?? '')
    const result = await runLongContextRecall({
      backend,
      lengths: [800],
      filler: 'Rain fell.\r\nThe river rose! 河水涨了。',
      wording: { needle: '{key} has the pin {value}.', question: 'Which number has {key}?', value: '######' },
    })
    expect(result.pass).toBe(true)
    expect(backend.prompts.at(-1)).toContain('Rain fell.\nThe river rose! 河水涨了。\nRain fell.')
    expect(backend.prompts.at(-1)).toMatch(/\n\nWhich number has \w{6}\?$/)
  })

  test('filler loses no text when it is cut into sentences', () => {
    const text = `A. B!\n\n${'word '.repeat(200)}${'字'.repeat(700)}。End`
    expect(splitSentences(text).join('')).toBe(`${text}\n`)
  })

  test('a tokenizer that truncates fails the gate, and does not hang it', async () => {
    const backend = scripted(copyValues, { tokenize: (text) => TOKENIZERS.pieces.tokenize(text).slice(0, 128) })
    const result = await runLongContextRecall({ backend, lengths: [1000] })
    expect(check(result, 'recalls at').message).toMatch(/tokenize\(\) stops at .* truncation/)
  })
})

describe('tasks', () => {
  const asked = (prompt) => /\n\n.* for (\w+)\?/.exec(prompt)[1]
  const linesOf = (prompt, key) => prompt.split('\n').filter((line) => line.includes(key))
  const valuesOf = (prompt, key) => linesOf(prompt, key).join().match(VALUE) ?? []
  const follow = (prompt, key) => {
    const other = new RegExp(`${key} uses the same access code as (\\w+)`).exec(prompt)?.[1]
    return other ? follow(prompt, other) : valuesOf(prompt, key).join()
  }
  const MEANINGS = {
    veterinarian: 'animals',
    pilot: 'plane',
    astronomer: 'stars',
    plumber: 'pipes',
    chef: 'dinner',
    dentist: 'teeth',
    butcher: 'meat',
    journalist: 'news',
  }

  test.each([
    ['rivals', (prompt) => valuesOf(prompt, asked(prompt)).join(), copyValues],
    ['multi-value', copyValues, (prompt) => valuesOf(prompt, asked(prompt)).slice(1).join()],
    ['chain', (prompt) => follow(prompt, asked(prompt)), (prompt) => valuesOf(prompt, asked(prompt)).join()],
    ['update', (prompt) => prompt.match(VALUE)?.at(-1) ?? '', (prompt) => prompt.match(VALUE)?.[0] ?? ''],
    [
      'paraphrase',
      (prompt) => valuesOf(prompt, MEANINGS[/lets the (\w+) in/.exec(prompt)[1]]).join(),
      (prompt) => valuesOf(prompt, /lets the (\w+) in/.exec(prompt)[1]).join(),
    ],
  ])('%s: a reader that does it passes, and a shortcut finds nothing', async (task, right, shortcut) => {
    const recall = async (answer) => {
      const { curves, pass } = await runLongContextRecall({
        backend: scripted(answer),
        task,
        lengths: [1500],
        trials: 3,
      })
      return [pass, curves.dense_full_kv.points[0].recall]
    }
    expect(await recall(right)).toEqual([true, 1])
    expect(await recall(shortcut)).toEqual([false, 0])
  })
})

test.each([
  ['CURVE-7H2K-9P4M', true],
  ['It is "curve-7h2k-9p4m".', true],
  ['CURVE - 7H2K -\n9P 4M and so on', true],
  ['密码是ＣＵＲＶＥ－7H2K‑9P4M。', true],
  ['CURVE-7H2K-9P4', false],
  ['CURVE-7H2K-9P4MX', false],
  ['CURVE-7H2K-9P4M-22', false],
  ['XCURVE-7H2K-9P4M', false],
  ['CURVE-7H2K-9P4M or curve-aaaa-bbbb', false],
  ['', false],
])('the answer %j scores %s', (answer, right) => {
  expect(isRightAnswer(answer, { values: ['CURVE-7H2K-9P4M'], rivals: ['CURVE-AAAA-BBBB'] })).toBe(right)
})
