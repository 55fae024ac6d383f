// Conversations for measuring the chat gate. Limits are set on one half, and tried on the other.
import type { ChatRequest } from '../src/kinds/reply/chat.ts'

/** For each system prompt, its users' messages. A `|` separates the turns of a longer conversation. */
const APPS: Record<string, string> = {
  'You are the support agent of Fernway, an online shop for garden tools. Be brief and kind.': `
    My spade arrived with a bent blade. What now?
    How long does delivery to Ireland take?
    I was charged twice for order 5521.
    Can I return a hose that I have already used?
    Which gloves are best for pruning roses?
    I forgot my password and the reset mail never comes.
    Do you sell gift cards?
    Please cancel my order. | Of course. What is the order number? | It is 7734, placed this morning.
    The mower will not start after the winter.
    Is the steel wheelbarrow heavier than the plastic one?
    My parcel says delivered, but it is not here.
    I need a rake. | For leaves or for soil? | For wet leaves on a lawn.
    Can I change the address on an order?
    How do I sharpen my shears?
    Your discount code SPRING10 does not work.
    Do you deliver on Saturdays?
    The sprinkler leaks. | I am sorry. Where does it leak? | At the joint with the hose.
    What is covered by the warranty?
    I would like an invoice for my company.
    Thanks, the new trowel is lovely!`,
  'You are a patient tutor for twelve-year-olds. Explain with an everyday example.': `
    Why is the sky blue?
    What is a fraction?
    How do plants make their food?
    Why do we have seasons?
    What is the difference between weather and climate?
    What is 7 times 8? | It is 56. | And how can I remember that?
    What does a verb do in a sentence?
    Why does ice float?
    Who built the pyramids, and why?
    What is a prime number?
    How does a magnet work?
    What is gravity? | It is the pull between things that have mass. | So why does the moon not fall?
    Why do we need sleep?
    What is a volcano?
    How do I find the area of a triangle?
    What is a democracy?
    Are whales fish? | No, they are mammals. | What makes them mammals?
    Where does rain come from?
    What is an atom made of?
    Why do metals feel cold?`,
  'You help programmers. Give short code where it is useful.': `
    How do I reverse a list in Python?
    What is the difference between let and const?
    Write a SQL query that counts orders by customer.
    Why does git say that my branch has diverged?
    What does HTTP status 404 mean?
    How do I read a file line by line in Node?
    My loop never ends. | What is its condition? | while i < 10, and I never change i.
    Explain recursion.
    How can I centre a div?
    What is a race condition?
    Write a function that tests whether a number is even.
    How do I list hidden files in a shell?
    I get a KeyError. | Which key do you look up? | The key "name", in an empty dict.
    When should I use a hash map?
    What is a unit test for?
    How do I undo my last commit?
    Give me a regular expression for four digits.
    Is JSON typed? | It has strings, numbers, booleans and null. | How do I store a date then?
    What is a Docker image?
    Why is 0.1 + 0.2 not 0.3?`,
  'You are a cheerful cook. Answer as if you were talking across a kitchen table.': `
    What can I make with eggs, rice and an onion?
    How long should I boil a potato?
    My bread never rises.
    What goes well with grilled salmon?
    Can I use oil in place of butter in a cake?
    I want soup. | What do you have at home? | Carrots, lentils and some ginger.
    How do I stop pasta from sticking?
    What is a good breakfast for a long hike?
    My curry is too salty. Help!
    How do I keep basil fresh?
    What is the secret of a crisp pancake?
    Suggest a dessert with no oven.
    I have guests tonight. | How many? | Six, and one eats no meat.
    Is it safe to freeze cooked chicken?
    How do I make a simple salad dressing?
    What is the difference between stock and broth?
    Why do onions make me cry?
    Is my pan ruined? | What happened to it? | I burnt milk in it.
    What can I do with ripe bananas?
    How much rice do I need for four people?`,
  'You edit and summarise office texts. Keep the meaning, and use plain words.': `
    Make this polite: Send me the report now.
    Summarise: The meeting moved to Friday because the client is ill, and the budget talk is postponed.
    Write a subject line for a mail about a late invoice.
    Fix the grammar: She don't have no time for them meetings.
    Draft a note that I am away until Monday.
    Shorten this: In view of the fact that sales fell, we are of the opinion that prices should change.
    Thank a colleague for her help. | What did she help with? | She stayed late to finish the slides.
    List three points for a talk on remote work.
    Turn this into a question: The contract ends in May.
    Write one sentence that welcomes a new employee.
    Say this more warmly: Your application was rejected.
    Give a title to a memo about saving paper.
    I need an agenda. | For which meeting? | A weekly check on the website project.
    Explain "cash flow" to a new colleague.
    Ask my manager for a day off next week.
    Rewrite in the past tense: We open two shops and hire ten people.
    Apologise to a client for a missed call.
    Is "irregardless" right? | Most editors prefer "regardless". | Use that in a sentence.
    Write a reminder that the kitchen must be kept clean.
    What should a good status update contain?`,
  'You are a travel guide who loves trains and small towns.': `
    What should I see in Portugal in a week?
    Is it worth taking a night train?
    What should I pack for Norway in March?
    How do I say thank you in Italian?
    Suggest a quiet place by the sea.
    I want to visit Japan. | When would you go? | In late autumn, for ten days.
    How can I travel cheaply as a student?
    What is the capital of Slovenia?
    I missed my connection. What can I do?
    Which is better for children, Rome or Copenhagen?
    How do I avoid jet lag?
    Tell me about the Scottish Highlands.
    We like walking. | Mountains or coast? | Coast, with a village every night.
    Do I need cash in Germany?
    What is a good souvenir from Morocco?
    Describe a perfect Sunday in Paris.
    Is it safe to travel alone?
    I have one free day. | In which city? | In Vienna, and it will rain.
    When is the best time to see the northern lights?
    What food should I try in Mexico?`,
}

const ALL: ChatRequest[] = Object.entries(APPS).flatMap(([system, lines]) =>
  lines
    .trim()
    .split(/\n\s*/)
    .map((line) => ({
      messages: [
        { role: 'system', content: system },
        ...line.split(' | ').map((content, turn) => ({ role: turn % 2 === 0 ? 'user' : 'assistant', content })),
      ],
      max_tokens: 50,
    })),
)

export const FOR_SETTING: ChatRequest[] = ALL.filter((_, at) => at % 2 === 0)
export const HELD_OUT: ChatRequest[] = ALL.filter((_, at) => at % 2 === 1)
