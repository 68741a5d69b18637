"""The English words that show whose voice a statement is in. `_` stands for a space."""

from kbkit.text.wordlists import words

# Verbs that pass words on and leave their truth to the source. "Show" and "find" vouch instead.
NEUTRAL = words("""
    said says say saying told tells telling according_to stated_that states_that stating_that
    announced_that announces_that wrote_that writes_that added_that adding_that wrote_on posted_on
    posted_that replied_that responded_that remarked_that declared_that declares_that testified
    wrote: wrote, writes: writes, added: added, stated: stated, declared: declared, replied,
    warn warns warned warning_that suggested_that he_added she_added he_wrote she_wrote
""")

# Words that leave the truth open, whoever the source is.
DISTANCING = words("""
    claim claims claimed claiming assert asserts asserted asserting insist insists insisted
    insisting contend contends contended allege alleges alleged alleging argue argues argued
    arguing accuse accuses accused accusing deny denies denied denying believe believes believed
    believing think thinks speculate speculates speculated boasted bragged brags complain complains
    complained proclaimed maintains_that maintained_that vowed vows tweeted tweets tweeting
    charged_that charged_with suspected_of quoted_as repeated_that
    he_suggested she_suggested post_suggests posts_suggest video_suggests critics_suggest
    been_suggested whether asked_if unclear_if wondered_if in_his_view in_her_view in_their_view
    in_his_opinion in_her_opinion in_the_words_of in_the_view_of in_the_opinion_of
    myth_that rumor_that rumour_that rumors_that rumours_that hoax_that notion_that idea_that
    belief_that allegation_that allegations_that assertion_that accusation_that accusations_that
    statement_that lie_that falsehood_that misconception_that suggestion_that contention_that
    insistence_that conspiracy_theory_that speculation_that story_that fears_that
""")

# These report the words before them too.
HEARSAY = words("allegedly supposedly purportedly reportedly rumored rumoured said_to thought_to")

# Uses of the words above that report no speech.
NOT_SPEECH = words("""
    claim_for claims_for claims_from claims_against claims_rose claims_fell claims_data claims_were
    claim_was claims_are was_denied were_denied is_denied are_denied tells_the_story told_the_story
    a_claim to_claim your_claim any_claim all_claims of_claims can_claim may_claim
    think_tank think_tanks whether_or_not
""")
PRIZES = words("lives victims victory win title titles medal championship trophy cup prize throne")
SORTED = words("""
    vary varies varied differ differs classified defined graded grouped divided stratified ranked
    sorted assigned scored treated performed analysed analyzed calculated adjusted paid
""")
OWN_VOICE = words("we our correctly rightly accurately")
OWN_VOICE_RESUMES = words("but yet however although though whereas in_fact and_indeed")
CONJUNCTIONS = words("and but after which who while so though")

# Sources whose word is evidence.
RECORD_KEEPERS = words("""
    office agency bureau census study studies survey surveys data figures statistics records
    analysis research researchers scientists measurements estimates results findings audit
    auditors inspectors laboratory regulator observatory institute centers centre guidelines
    criteria manual report
""")
# Sources whose word is evidence for a figure.
ORGANISATIONS = words("""
    company firm bank reserve department ministry council commission authority service board
    police officials authorities hospital university school airline manufacturer retailer operator
    organization organisation charity trust fund treasury inc ltd plc corp
""")
PARTISANS = words("""
    campaign party critic critics opponents supporters activists lobby lawyer lawyers republican
    republicans democrat democrats democratic gop senator minister president mayor governor
    candidate leader white_house s_office his_office her_office rival
""")
FIGURES = words("""
    one two three four five six seven eight nine ten eleven twelve twenty dozen hundred thousand
    million billion percent half third quarter doubled tripled halved
""")
PREPOSITIONS = words("of at for in from by on with about who which that")

# Words in a heading or lead-in that disown what stands under it.
DOUBTS = words("""
    myth myths misconception misconceptions rumor rumors rumour rumours hoax hoaxes falsehoods
    untrue debunked misinformation allegations false_claims false_statements are_false not_true
    is_false worst_lies biggest_lies fake_news conspiracy_theories unproven unverified
""")
DOUBTED_HEADINGS = words("""
    what_the_post_says what_the_posts_say what_the_video_says what_the_message_says
    what_the_post_claims what_is_claimed what_is_being_claimed what_was_claimed what_people_say
""")
# What "this" or "that" is called by a sentence that disowns the one before.
DENIALS = words("""
    not_true isn't_true isn’t_true untrue false wrong incorrect not_correct not_so not_the_case
    a_myth a_hoax a_lie a_rumor a_rumour nonsense baseless unfounded unproven unverified fabricated
    made_up debunked his_view her_view their_view his_opinion her_opinion his_claim her_claim
    their_claim the_claim the_story the_rumor the_rumour never_happened no_evidence no_truth
""")
DEICTICS = words("this that these those it all both claim claims story rumor rumour rumours post")
ALL_OF_IT = words("none neither these those all both claims rumors rumours story post")
ANSWERS = words("yes no yeah sure correct absolutely certainly indeed never not true false")
