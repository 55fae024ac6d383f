import { expect, test } from 'vitest'
import { resolveModelFile } from '../../src/backends/model-file.ts'
import { without } from '../support/python.ts'
import { differencesFromRust, inputsOf, variedTexts } from '../support/rust-tokenizer.ts'

const REPOSITORIES = [
  'Xenova/all-MiniLM-L6-v2',
  'google-bert/bert-base-multilingual-cased',
  'FacebookAI/roberta-base',
  'FacebookAI/xlm-roberta-base',
  'google-t5/t5-small',
  'HuggingFaceTB/SmolLM2-135M-Instruct',
]

test('real tokenizers give the ids and the words that the Rust library does, in many scripts', async ({ skip }) => {
  skip(...without('tokenizers'))
  const files = await Promise.all(REPOSITORIES.map((name) => resolveModelFile(`hf:${name}/tokenizer.json`)))
  const found = await differencesFromRust(files, inputsOf(variedTexts(1000)))
  expect(found.flatMap((all, at) => all.slice(0, 2).map((one) => ({ [REPOSITORIES[at]]: one })))).toEqual([])
})
