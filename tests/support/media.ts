import { execFileSync, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { PYTHON } from './python.ts'

const PHOTOGRAPHS = `import sys, pathlib, importlib.util
from PIL import Image, ImageOps
data = pathlib.Path(importlib.util.find_spec("skimage").origin).parent / "data"
names = ["astronaut.png", "coffee.png", "motorcycle_left.png", "chelsea.png", "camera.png", "motorcycle_right.png"]
views = {
    "whole": lambda image: image,
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: image.crop((image.width // 8, 0, image.width, image.height * 7 // 8)),
    "tilted": lambda image: image.rotate(8, Image.Resampling.BICUBIC),
}
for view, name in [(view, name) for view in views for name in names][: int(sys.argv[2])]:
    path = pathlib.Path(sys.argv[1], f"{view}-{name}")
    views[view](Image.open(data / name)).save(path)
    print(path)`

/** Writes up to 24 views of scikit-image's sample photographs, and gives their paths. */
export function writePhotographs(folder: string, count = 24): string[] {
  return execFileSync(PYTHON, ['-c', PHOTOGRAPHS, folder, String(count)], { encoding: 'utf8' })
    .trim()
    .split('\n')
}

/** Arguments for `context.skip`, which shows the reason. */
export const WITHOUT_ESPEAK: [boolean, string] = [
  spawnSync('espeak-ng', ['--version']).status !== 0,
  'needs espeak-ng on PATH',
]

export const SENTENCES = [
  'The weather is very nice today, so we will walk to the station.',
  'Please send me the report before the end of the week.',
  'I would like to change the address on my account.',
  'The children are playing in the garden behind the house.',
  'Can you tell me when the next train leaves for London?',
  'We have been waiting for more than an hour.',
  'My computer stopped working after the last update.',
  'Thank you for calling, and have a wonderful evening.',
  'She opened the window and looked at the mountains.',
  'There is no milk left, so I am going to the shop.',
  'The meeting has been moved to the second floor.',
  'Turn left at the corner and follow the river.',
  'He forgot his password and could not read his messages.',
  'Our new office is much bigger than the old one.',
  'The doctor said that I should drink more water.',
  'It was the best book that I have ever read.',
  'Do not forget to close the door when you leave.',
  'The price of the ticket includes breakfast and dinner.',
  'They decided to stay at home because of the rain.',
  'I have a question about the payment that I made yesterday.',
  'The library is open every day except Sunday.',
  'Music makes the long journey feel much shorter.',
  'Everyone in the village knows the story of the bridge.',
  'We need to finish this project before the summer.',
]

/** Writes each text as espeak-ng speaks it, at 22,050 Hz, and gives the paths. */
export function writeSpeech(folder: string, texts = SENTENCES): string[] {
  return texts.map((text, at) => {
    const path = join(folder, `speech-${String(at).padStart(2, '0')}.wav`)
    execFileSync('espeak-ng', ['-v', 'en-us', '-s', '145', '-w', path, text])
    return path
  })
}
