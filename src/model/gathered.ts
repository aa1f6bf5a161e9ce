/** Turns a function of many questions into a function of one. Those asked in one turn of the event loop go together. */
export function gathered<Question, Answer>(
  askAll: (questions: Question[]) => Promise<Answer[]>,
): (question: Question) => Promise<Answer> {
  let open: { questions: Question[]; answers: Promise<Answer[]> } | undefined;

  async function askSoon(questions: Question[]): Promise<Answer[]> {
    await new Promise(setImmediate);
    open = undefined;
    return askAll(questions);
  }

  return async (question) => {
    if (!open) {
      const questions: Question[] = [];
      open = { questions, answers: askSoon(questions) };
    }
    const position = open.questions.push(question) - 1;
    return (await open.answers)[position] as Answer;
  };
}
