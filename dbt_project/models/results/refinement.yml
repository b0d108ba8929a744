version: 2

sources:
  - name: pyscore
    schema: main
    description: What `pyscore refine` writes. A run replaces the rows of its sites.
    tables:
      - name: refined_queue
        description: One row per site and queued question that the chosen refinement keeps.
        columns:
          - &site {name: site, data_type: varchar, description: The question's site.}
          - &question_id
            name: question_id
            data_type: bigint
            description: The question's id on its site. A given queue may hold ids that no dump has.
          - &position
            name: position
            data_type: bigint
            description: Its place in the queue before refining, from 1.
          - &is_stand_in
            name: is_stand_in
            data_type: boolean
            description: Whether no queue was given, so that pyscore queued its worst questions.

      - name: refinement_queue
        description: One row per site and queued question, whether it is kept or not.
        columns:
          - *site
          - *question_id
          - *position
          - name: stack_overflow_quality
            data_type: double
            description: &quality >-
              The quality function of this set of metrics. Higher is better. NULL if the question
              has no metric that the function weighs.
          - {name: readability_quality, data_type: double, description: *quality}
          - {name: popularity_quality, data_type: double, description: *quality}
          - name: stack_overflow_quantile
            data_type: double
            description: &quantile >-
              The share of the site's questions with a lower quality by this set of metrics, from 0
              to 1, estimated from the training rows. NULL where the quality is.
          - {name: readability_quantile, data_type: double, description: *quantile}
          - {name: popularity_quantile, data_type: double, description: *quantile}
          - name: quality_class
            data_type: varchar
            description: Its class in `question_labels`, A to D. NULL if it is in neither data set.
          - name: data_set
            data_type: varchar
            description: Either `training` or `test`. NULL if it has no class, or is unfit for one.
          - *is_stand_in
          - name: is_kept
            data_type: boolean
            description: Whether the chosen refinement leaves it in the queue.

      - name: refinement_classes
        description: >-
          One row per site or pool and quality class, and one for the total. These are Tables I and
          II of the review-queue paper.
        columns:
          - &site_or_pool
            name: site
            data_type: varchar
            description: The site, or a pool's sites joined by ` + `.
          - &class
            name: quality_class
            data_type: varchar
            description: A class from A (very good) to D (closed or deleted), or `Total`.
          - name: size
            data_type: bigint
            description: The questions of the class that are fit for the study.
          - name: training
            data_type: bigint
            description: How many of them are in the training set.
          - name: test
            data_type: bigint
            description: "How many are in the test set, which is all the rest."

      - name: refinement_distribution
        description: >-
          One row per site or pool and quality class, and one for the total. This is Table IV of the
          review-queue paper.
        columns:
          - *site_or_pool
          - *class
          - name: queue_size
            data_type: bigint
            description: The test questions of the class in the unrefined queue.
          - name: percentage
            data_type: double
            description: Their part of the queue's test questions, 0 to 100. NULL if it has none.

      - name: refinement_results
        description: >-
          One row per site or pool, refinement and value of `is_chosen`, for the nine refinements of
          the review-queue paper's Table V and the chosen one. Only test questions count.
          Percentages run from 0 to 100, and a percentage of nothing is NULL.
        columns:
          - *site_or_pool
          - name: model
            data_type: varchar
            description: >-
              The refinement of the queue RQ, in the paper's notation. A(M, q) is the best share q
              of questions by the metrics M, and D(M, q) the worst.
          - name: queue_size
            data_type: bigint
            description: The test questions left in the queue.
          - {name: a, data_type: bigint, description: How many of them are in class A.}
          - {name: b, data_type: bigint, description: How many of them are in class B.}
          - {name: c, data_type: bigint, description: How many of them are in class C.}
          - {name: d, data_type: bigint, description: How many of them are in class D.}
          - name: hard_precision
            data_type: double
            description: The percentage of them in class D.
          - name: soft_precision
            data_type: double
            description: The percentage of them in class C or D.
          - name: queue_reduction
            data_type: double
            description: The percentage of the queue that is removed.
          - name: a_reduction
            data_type: double
            description: The percentage of the queue's class A that is removed.
          - name: b_reduction
            data_type: double
            description: The percentage of the queue's class B that is removed.
          - name: c_reduction
            data_type: double
            description: The percentage of the queue's class C that is removed.
          - name: d_reduction
            data_type: double
            description: The percentage of the queue's class D that is removed.
          - name: is_chosen
            data_type: boolean
            description: Whether this row made `refined_queue`. It may repeat one of the nine.
          - name: empty_sets
            data_type: varchar
            description: >-
              The refinement's sets of metrics that rank nothing here and so remove nothing, as in
              `M_R, M_P`. Empty text if there are none.

      - name: refinement_weights
        description: One row per site or pool and metric, with its part in a quality function.
        columns:
          - *site_or_pool
          - name: metric_set
            data_type: varchar
            description: The metric's set, `stack_overflow`, `readability` or `popularity`.
          - {name: metric, data_type: varchar, description: A column of `quality_metrics`.}
          - name: weight
            data_type: double
            description: >-
              The scaled metric's weight, from -1 to 1, where positive counts towards good. 0 if the
              metric is missing or constant on the training rows.
          - name: minimum
            data_type: double
            description: Its lowest value on the training rows, scaled to 0. 0 if it has none.
          - name: maximum
            data_type: double
            description: Its highest value on the training rows, scaled to 1. 0 if it has none.
