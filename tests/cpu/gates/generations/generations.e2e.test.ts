import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, run, runCli } from '../../../support/project.ts'

const SAMPLE = join(import.meta.dirname, 'data', 'generations.jsonl')
const FLAGS = ['--backend-a', 'fp16', '--backend-b', 'int8']

test('the command prints the compatible JSON, and exits 1 below the match rate', async () => {
  const { code, stdout, stderr } = await runCli(['generations', '--generations', SAMPLE, ...FLAGS, '--phase', 'timed'])
  expect(code).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject({
    backend_a: 'fp16',
    backend_b: 'int8',
    phase: 'timed',
    run_idx: null,
    overlapping_examples: 4,
    text_match_count: 3,
    text_match_rate: 0.75,
    visible_token_id_match_count: 2,
    visible_token_id_match_rate: 0.5,
    all_token_id_match_count: 1,
    all_token_id_match_rate: 0.25,
    backend_a_exact_match_count: 4,
    backend_a_exact_match_rate: 1,
    backend_b_exact_match_count: 3,
    backend_b_exact_match_rate: 0.75,
    num_differing_text_examples: 1,
    sample_differences: [
      {
        key: ['timed', 0, 1, 3],
        example_index: 3,
        batch_id: 1,
        text_a: 'Zürich',
        text_b: 'Zug',
        exact_match_a: true,
        exact_match_b: false,
      },
    ],
  })
  expect(stderr).toMatchInlineSnapshot(`
    "fp16 and int8 give the same text in 3 of 4 pairs: a rate of 0.75, where 1 is needed (minMatchRate)

      phase timed, run 0, batch 1, example 3
        fp16  "Z▸ürich"
        int8  "Z▸ug"

      Nearest limit that the text passes: a match rate of 0.75
    "
  `)
})

test('it exits 0 at the match rate, and 2 with one line on bad input', async () => {
  const given = ['generations', '--generations', SAMPLE]
  expect((await runCli([...given, ...FLAGS, '--min-match-rate', '0.8'])).code).toBe(0)
  expect(await runCli([...given, '--backend-a', 'fp16', '--backend-b', 'int4'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: `${SAMPLE} has no backend "int4". It has: fp16, int8, other\n`,
  })
})

test('it reads a pipe', async ({ skip }) => {
  skip(process.platform === 'win32', 'needs a POSIX shell')
  const command = `cat "$1" | "$0" dist/cli/bin.js generations --generations /dev/stdin ${FLAGS.join(' ')}`
  const { stdout } = await run('sh', ['-c', command, process.execPath, SAMPLE], { cwd: ROOT })
  expect(JSON.parse(stdout).sample_differences).toMatchObject([{ text_a: 'Zürich', text_b: 'Zug' }])
})
