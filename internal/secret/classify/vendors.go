package classify

// vendors are the services whose name, put before "key", says as much as "api" does. Left out are the names that
// are also words, such as Linear, and the services whose "key" is an id or is public, such as Jira and Sentry.
var vendors = setOf(`abuseipdb adafruit airtable algolia amplitude anthropic apify assemblyai azure bitbucket bitly browserbase browserstack
	bugsnag cerebras circleci clarifai claude cloudflare cloudinary codecov cohere coinbase contentful coveralls dashscope datadog deepgram
	deepinfra deepl deepseek digitalocean elevenlabs etherscan exa fal fastly finnhub firecrawl fireworks gemini groq heroku honeycomb hubspot
	huggingface infura jina klaviyo langchain langsmith mailchimp mailgun mailjet meraki mistral moonshot netlify newrelic ngrok nvidia okta
	openai openrouter openweather openweathermap opsgenie pagerduty perplexity pinecone postmark qdrant rapidapi replicate resend sambanova
	scaleway sendgrid serpapi serper shodan snyk sparkpost stripe tavily telnyx tmdb twilio virustotal voyage vultr wakatime wandb weaviate
	xai zendesk`)

// endsInVendor also hears a name that is written as two words, as in "openAIKey" and "NEW_RELIC_KEY".
func endsInVendor(words []string) bool {
	n := len(words)
	return n > 0 && vendors[words[n-1]] || n > 1 && vendors[words[n-2]+words[n-1]]
}

// NamesServiceKey reports whether "key" after word, as after "API" or "Datadog", is one for a service.
func NamesServiceKey(word string) bool {
	words := Words(word)
	return endsInVendor(words) || len(words) == 1 && words[0] == "api"
}
