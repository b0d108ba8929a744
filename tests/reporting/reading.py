"""Reads the parts of a report that lxml has parsed."""

import base64
import gzip
import io
import json

import pandas as pd


def text_of(element):
    return " ".join(element.text_content().split())


def charts(page):
    return {
        card.findtext("h3"): json.loads(card.find("div[@data-chart]").get("data-chart"))
        for card in page.xpath(".//div[div/@data-chart]")
    }


def numbers(page, title):
    [address] = page.xpath(".//div[h3=$title]//a[@download]/@href", title=title)
    return pd.read_csv(io.BytesIO(base64.b64decode(address.partition(",")[2])))


def held_questions(page):
    [packed] = page.xpath(".//@data-questions")
    return pd.DataFrame(json.loads(gzip.decompress(base64.b64decode(packed))))
