{#
    The first of the rules in `deletion_rules` that a question meets, or NULL. `state` is a relation
    with the columns of `int_question_states`, as seen at `seen_at`. If nothing about it changes, it
    meets the rule by `until`, while the rule is in force. A condition on a value that was not
    supplied counts as met, except for the score and for closure.
#}
{% macro automatic_deletion_rule(state, rules, seen_at, until) -%}
    {%- set at = 'least(' ~ until ~ ', rule.valid_until)' -%}
    list_filter({{ rules }}, lambda rule:
        coalesce(rule.valid_from <= {{ until }}, true)
        and coalesce(rule.valid_until > {{ seen_at }}, true)
        and case rule.migration
            when 'away' then {{ state }}.is_migrated is true
            when 'rejected' then {{ state }}.is_migrated_in is true
            when 'none' then {{ state }}.is_migrated_in is not true
            else true
        end
        and coalesce({{ state }}.asked_at + to_days(rule.min_age_days) <= {{ at }}, true)
        and (
            rule.min_closed_days is null
            or {{ state }}.closed_at + to_days(rule.min_closed_days) <= {{ at }}
            -- A reopen vote is pending for two weeks at most.
            and coalesce({{ state }}.reopen_voted_at + interval 14 day <= {{ at }}, true)
        )
        and coalesce({{ state }}.last_edit_date + to_days(rule.min_unedited_days) <= {{ at }}, true)
        and (
            rule.max_score is null
            or {{ state }}.score
            <= case
                when {{ state }}.is_owner_deleted then rule.max_score_without_owner
                else rule.max_score
            end
        )
        and coalesce({{ state }}.answer_count <= rule.max_answers, true)
        and coalesce({{ state }}.comment_count <= rule.max_comments, true)
        and coalesce(
            {{ state }}.view_count
            <= rule.max_views_a_day * date_diff('day', {{ state }}.asked_at, {{ at }}),
            true
        )
        and (rule.spares_duplicates and {{ state }}.is_duplicate) is not true
        and (rule.spares_good_answers and {{ state }}.has_good_answer) is not true
        and (rule.spares_locked and {{ state }}.is_locked) is not true
        and not (
            rule.spares_meta_sites is true
            and list_contains(string_split({{ state }}.site, '.'), 'meta')
        )
    )[1].rule
{%- endmacro %}
