// Every task that the option `task` can name. Forced text has no name: `texts` chooses it.
export { chat } from './chat/index.ts'
export { classify } from './classify.ts'
export { embed } from './embed.ts'
export { detect } from './detect.ts'
export { rank } from './rank.ts'
export { run } from './run.ts'
export { tag } from './tag.ts'
export { transcribe } from './transcribe.ts'
