export const TASKS = [
  'feature-extraction',
  'text-classification',
  'zero-shot-classification',
  'token-classification',
  'image-classification',
  'object-detection',
  'automatic-speech-recognition',
  'text-generation',
] as const
export type PipelineTask = (typeof TASKS)[number]

export const ALIASES = {
  embeddings: 'feature-extraction',
  'sentiment-analysis': 'text-classification',
  ner: 'token-classification',
  asr: 'automatic-speech-recognition',
} as const

export const taskOf = ({ task }: { task: string }): PipelineTask =>
  Object.hasOwn(ALIASES, task) ? ALIASES[task as keyof typeof ALIASES] : (task as PipelineTask)

/** They read a text whole, in one pass. */
export const ENCODERS: PipelineTask[] = TASKS.slice(0, 4)
export const READS_TEXT: PipelineTask[] = [...ENCODERS, 'text-generation']
