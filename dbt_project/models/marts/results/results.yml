version: 2

models:
  - name: model_evaluations
    description: >
      One row per saved model that has been evaluated with its own data, features and settings: the
      evaluation whose figures are its own. Of several, it is the largest rolling one.
    columns:
      - {name: site, description: The site's name.}
      - {name: model, description: The saved model's name.}
      - {name: target, description: The outcome that it predicts.}
      - {name: run, description: The run that holds the figures.}
      - {name: protocol, description: The evaluation's protocol.}
      - {name: is_outlook, description: Whether the evaluation's rows are states in snapshots.}

  - name: queue
    description: >
      One row per site and open question that is undecided, or has changed since its decision, the
      riskiest first by `triage`. It is empty until `pyscore run`, or `train --model triage` and `predict`, has written them.
    columns:
      - {name: site, description: The site's name.}
      - {name: question_id, description: The question's post id on that site.}
      - name: probability
        description: The risk that it is closed or deleted within 30 days of the latest snapshot.
      - {name: age_days, description: Its age at the site's latest snapshot.}
      - {name: reasons, description: "What raises the risk, as a list of short phrases."}
      - {name: is_flagged, description: "Whether it reaches the model's threshold, or is junk."}
      - {name: is_junk, description: "Whether it reads as spam, gibberish or repetition."}
