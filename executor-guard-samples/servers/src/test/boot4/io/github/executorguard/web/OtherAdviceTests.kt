package io.github.executorguard.web

import io.github.executorguard.Guarded
import io.github.executorguard.PoolRejectedException
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker
import java.util.concurrent.CompletableFuture
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.springframework.context.annotation.Import
import org.springframework.resilience.annotation.EnableResilientMethods
import org.springframework.resilience.annotation.Retryable

/** What docs/isolation.md says of retries and circuit breakers. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OtherAdviceTests {
    open class Client {
        @Guarded("one")
        @Retryable(maxRetries = 2, delay = 0)
        open fun retried(): String = throw IllegalStateException()

        @Guarded("one")
        @CircuitBreaker(name = "inside", fallbackMethod = "fallback")
        open fun withBreaker(): String = "answer"

        @Guarded("one") open fun plain(): String = "answer"

        open fun fallback(failure: Exception): String = "fallback"
    }

    open class Caller(private val client: Client) {
        @CircuitBreaker(name = "outside", fallbackMethod = "fallback")
        open fun call(): String = client.plain()

        open fun fallback(failure: Exception): String = failure.javaClass.simpleName
    }

    @EnableResilientMethods @Import(Client::class, Caller::class) class Application

    private val server =
        Server(
            Application::class.java,
            "executor-guard.pools.one.core-size=1",
            "executor-guard.pools.one.queue-capacity=0",
        )
    private val pool = server.pool("one")
    private val client = server.context().getBean(Client::class.java)

    @AfterAll fun stop() = server.close()

    @Test
    fun eachAttemptOfRetryableIsATask() {
        val before = pool.snapshot().submitted()
        assertThatThrownBy { client.retried() }.isInstanceOf(IllegalStateException::class.java)
        assertThat(pool.snapshot().submitted() - before).isEqualTo(3)
    }

    @Test
    fun aBreakerSeesARejectionOnlyFromTheCallingBean() {
        val release = CompletableFuture<Unit>()
        val filler = pool.submit(Runnable { release.join() })
        try {
            assertThatThrownBy { client.withBreaker() }.isInstanceOf(PoolRejectedException::class.java)
            assertThat(server.context().getBean(Caller::class.java).call())
                .isEqualTo("PoolRejectedException")
        } finally {
            release.complete(Unit)
            filler.get()
        }
    }
}
