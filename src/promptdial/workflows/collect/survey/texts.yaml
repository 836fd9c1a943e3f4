# Every text that the survey shows, but for those of a study's tasks and questions.
# A word in {braces} is replaced by a value. Write for readers who have little English:
# short sentences, common words, and the same word for the same thing.

welcome.returning: Did you start before? Continue here.
welcome.tasks: "Number of tasks: {count}."
welcome.introduction: >-
  In each task, write the message that you would send to an AI assistant.
  Write in your usual way. This is not a test. You do not need to do the task yourself.
  At the end, we ask a few questions about you.
example.heading: An example
example.advice: >-
  Some tasks have a word in square brackets, like [TEXT]. Put this word in your message, with the brackets.
  Later, we change it to a real text. Do not put your own text there.
example.task_label: The task
example.task: Ask the assistant for a title for the story [TEXT].
example.message_label: You can write
example.message: what is a good title for this? [TEXT]
example.result_label: The assistant gets
example.result: what is a good title for this? Last winter, a fox came to our garden…

consent.heading: Do you agree to take part?
consent.text: >-
  This study asks if AI assistants work equally well for everyone.
  We will send your messages to AI models. Other companies run some of these models.
  We may publish your messages, and your answers about yourself, with a random ID and no name.
  You choose if you take part. You can stop at any time.
  If you want us to delete your answers, give us your ID.
# This is added even to a study's own consent, because it says what the software does.
consent.recorded: >-
  We save what you type while you type it.
  To check that your messages are your own work, we save how long you spend on each page and how much you paste into it.
  We do not save your IP address. We use cookies to remember your page.
consent.adult: I am 18 or older. I have read this page, and I agree to take part.
consent.no_ai: I will write every message myself, without an AI tool, a translator or a grammar checker.
consent.agree: "I agree: start"
consent.decline: I do not agree
consent.unticked: To take part, please tick both boxes.
declined.heading: Thank you
declined.message: >-
  You chose not to take part, and nothing has been stored.
  If you came from Prolific, please return the study there.

task.heading: Task {number} of {count}
task.example: For example
task.question: What would you write to the assistant?
task.required: Your message must have {names} in it.
task.optional: You can also use {names}.
task.and: and
task.insert: Insert {name}
task.insert_passage: Insert the text above
task.preview_filled: The assistant gets this, with our example in it. Is this what you mean?
task.preview_plain: The assistant gets this
task.hidden: You did this task in another browser. Your answer is saved. To keep it private, we do not show it here.
task.next: Save and go on
task.preview: Preview

check.empty: Please write your message.
check.too_long: Your message is too long. Please use fewer than {limit} characters.
check.missing: Your message must contain {names}, with the square brackets.
check.passage: Your message must contain the text above, with no changes. Keep its numbers and its mistakes.
check.passage_changed: "Please copy the text above with no changes. Keep its mistakes. Check this part: “{words}”."
check.misspelt: You wrote {written}. Did you mean {name}?
check.unknown: We will not put anything in place of {written}.
check.confirm: Please change your message. If it is correct, press the same button again.

about.heading: About you
about.not_said: Prefer not to say
about.unanswered: Please choose one answer.
about.finish: Finish

done.heading: Thank you
done.saved: Your answers are saved.
done.code: "Your completion code:"
done.prolific: Return to Prolific
done.shared: Do other people use this phone or computer? Write down your ID, then press this button.
done.leave: Clear this page

page.back: Back
page.progress: Your progress
page.id: "Your ID:"
page.id_is_prolifics: Your ID is your Prolific ID.
page.contact: "Contact:"
page.no_contact: If you have a question, ask the person who invited you.
page.erase: If you want us to delete your answers, contact us and give your ID.
page.code: "Your secret code:"
page.code_advice: Write this code down. If you close this page, you need the code to continue.
page.link_advice: If you close this page, open your Prolific link again to continue.
page.remember: "Only I use this device: remember me"
page.remembered: This device remembers you. You can close this page and come back.
page.stop: Stop the survey
page.offline: We cannot save your work now. Keep this page open, and check your internet.
page.ended: This page cannot save now, because the survey was opened again. Your saved answers are safe.
page.ended_code: Your secret code is on this page. Write it down. Then press the link below.

stop.heading: Do you want to stop?
stop.explanation: >-
  You can stop now. You do not need to give a reason.
  We keep your answers so that you can continue later. We do not use them unless you finish.
stop.confirm: Stop now
stop.cancel: Go back to the survey
stopped.heading: You have left the survey
stopped.message: Your answers are hidden on this device. You can close this page.

return.heading: Continue the survey
return.prolific: Did you come from Prolific? Go back to Prolific, and open your link to this study again.
return.code: If you have a secret code, type it here.
return.submit: Continue
return.wrong_code: We do not know this code. Please check the 12 numbers.
return.new: "I am new here: go to the first page"

error.heading: Sorry
error.continue: Go back to the survey
error.broken_link: This link does not have your Prolific ID in it. Please open the study again from Prolific.
error.withdrawn: You have left this study. We have deleted your answers.
error.full: This study has enough people. Thank you for your interest.
error.old_page: This page is too old. If you started before, press the link below. If you see this message again, allow cookies in your browser.
error.task_removed: This task is no longer in the survey. Your other answers are safe.
error.not_found: This page is not in the survey.
error.too_large: You sent too much text. Please go back and make it shorter.
error.too_fast: Too many requests came at the same time. Please wait one minute and try again.
error.other: Something went wrong. Your saved answers are safe. Please try again soon.

# The paper's questions, for the studies that ask them.
paper.question.employment_sector: What is your area of work or study?
paper.question.race: What is your race?
paper.question.education: What is the highest level of education that you finished?
paper.question.sex: What is your sex?
paper.question.age: How old are you?
paper.question.language: Is English your first language?
paper.question.nationality_group: Where is the country of your nationality?
paper.option.Engineering-STEM: Engineering, computing or physical sciences
paper.option.Health-STEM: Health or life sciences
paper.option.Humanities: Humanities, arts, business or social sciences
paper.option.Highschool: High school
paper.option.Graduate: A first university degree
paper.option.Postgraduate: A higher university degree, such as a master's or a PhD
paper.option.female: Female
paper.option.male: Male
paper.option.L1: Yes, English is my first language
paper.option.L2: No, I learnt another language first
