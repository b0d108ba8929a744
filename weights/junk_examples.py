"""Model-written texts that fill gaps in the real data. They are fitted on, and never tested on."""

# ruff: noqa: E501

# The real spam is one site's, and has few or none of these trades.
SPAM = """
Buy cheap pills online without prescription. Best price, discreet overnight delivery, order now
Order tramadol xanax oxycodone adderall online, no prescription needed, cash on delivery
Buy Viagra online
Cheap Cialis and Levitra for sale
Order diet pills now, lowest price
Antivirus support phone number
Trusted online pharmacy: generic meds at 80% off, free worldwide shipping, 100% guaranteed
Keto gummies reviews: burn fat fast, shocking results, claim your free bottle on the official website
CBD gummies for pain and stress, limited time offer, hurry up and get your discount today
Printer customer support phone number. Dial our toll free helpline 24x7 for instant help
QuickBooks technical support number, call our certified experts now, toll free USA Canada
Mail customer service helpline number, contact our tech support team for password recovery
Airlines reservations phone number, call now to book cheap flight tickets and get the best deals
Customer care number for refund, call our helpline any time, all problems solved 24 hours
Coinbase Binance wallet support number, contact our customer care executives today
I lost my bitcoin to a scam and this recovery expert got all my funds back. Contact him on WhatsApp
Invest in crypto and forex, earn guaranteed daily profit, join our Telegram channel now
Hire a professional hacker, we hack any phone or account, fast and reliable, contact us by email
Do you need an urgent loan? We offer personal and business loans at a low interest rate, apply now
Make money online from home, earn $5000 a week, no experience needed, sign up today, click here
Best online casino and slots, claim your welcome bonus and free spins, play now and win big
Trusted sports betting site with the highest jackpot, register now for a deposit bonus
Call girls and VIP escort service, hot independent models available 24/7, book now
Meet hot singles near you tonight, free adult dating and webcam videos, join now
Best essay writing service, our expert writers offer assignment help at affordable prices
Get the latest exam dumps, real questions and answers, pass at first attempt, money back guarantee
Buy real passports, driving licences, diplomas and counterfeit money, contact us on WhatsApp
Powerful spell caster brought my ex lover back in 48 hours, contact the great doctor today
We are a leading web design, SEO and digital marketing company. Contact us for a free quote
Best training institute with 100% placement, enroll now for our online certification course
Packers and movers at affordable rates, we provide the best services in your city, call us today
Buy followers, likes and verified accounts at the cheapest price, instant delivery
Replica watches, handbags and cheap shoes on sale, shop now at our outlet store, free shipping
Watch the full movie online free in HD, download now, no sign up
Free coins and gems generator, mod apk download, unlimited gift card codes, no survey
Luxury apartments for sale at a prime location, book your dream home now, call for the price list
""".strip().splitlines()

# No real site here is about what spam sells, so its words would otherwise mark any such question.
QUESTIONS = """
How much protein do I need to build muscle? I train three times a week and my weight has stalled.
I do squats, deadlifts and bench press at the gym. Should I add more exercises to my workout?
Is it possible to lose belly fat and gain muscle mass at once? My diet has about 2000 calories a day.
Does creatine or any other supplement help recovery? I found a study, but I doubt its results.
Why does weight loss slow down after a month? I eat the same food and my body should burn as much.
Does heavy training raise testosterone levels? I read this claim and would like to see the evidence.
Do anti aging creams reduce wrinkles? Which ingredients are known to act on collagen in the skin?
My skin gets dry in winter, mostly on the face and around the eyes. What causes that?
What is known about hair loss and stress? Is hair growth affected by vitamins or by hormones?
Can I take these pills with coffee? The side effects on the label mention blood pressure.
How does Viagra affect blood flow? I am trying to understand why the drug treats erectile dysfunction.
Can I bring my prescription medication on a flight? The pharmacy gave me tablets for three months.
Is there evidence that any natural product improves memory or brain health? What do the trials show?
Is green tea extract healthy? I wonder whether it has any effect on metabolism, energy or appetite.
Which oil is best for frying? I want a healthy recipe, and my butter and sugar burn every time.
How do I transfer photos, music and contacts from my iPhone to my Mac? iTunes does not see the phone.
Can I recover deleted files from an iPad without a backup? I tried to restore it and lost my data.
Is there free software to convert a DVD to MP4 video on Windows? The converter that I use drops audio.
My Android phone will not install an app from the store. How can I download it, or find the cause?
Where can I watch a live stream of the match abroad? Is it legal to use my own TV subscription online?
Should I pay off my loan or invest the money? The bank offers a low interest rate on my credit card.
I called the airline's customer service number and got no refund for my ticket. What can I do next?
I sent bitcoin from my wallet to the wrong address. Is there any way to get the funds back?
I have oily skin and acne, and I am looking for a face cream or serum that will not make it worse.
I want to copy videos and messages from my phone to my computer. I tried a transfer tool, and it failed.
I need a regex to match a phone number such as 555-010-0100, but mine also matches longer numbers.
Converting the timestamp 1500000000 gives the wrong date, and 2147483647 overflows.
What is the house edge in this casino game? I cannot work out how the bonus changes the odds.
""".strip().splitlines()
